#pragma once
// How to ask each test runner for a report, for some of its tests, and for another order.

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <holdfast/checks/command_line.hpp>
#include <holdfast/checks/flake/spec.hpp>

namespace holdfast::checks::flake {

struct TestName {
  std::string id{};
  std::string name{};
  std::string group{};
};

/// Words for the command, in which $HOLDFAST_REPORT, $HOLDFAST_SEED and $HOLDFAST_HELPERS are replaced.
struct Addition {
  Words words{};
  Words unless{};  ///< left out if the command already holds one of these, since the user has chosen
};

/// A file that a runner loads from the folder $HOLDFAST_HELPERS.
struct Helper {
  std::string_view file{};
  std::string_view source{};
};

struct Preset {
  std::string name{};
  Addition always{};
  Addition report{};
  Addition shuffle{};
  Addition own_order{};
  Addition seed{};                  ///< fixes the runner's own randomness
  bool shuffle_takes_seed = false;  ///< whether the order comes from `seed`
  bool replays_order = true;
  bool shuffles_unasked = true;
  std::optional<int> failure_code{};  ///< its exit code for failed tests; none where a script may change it
  std::string shuffle_notice{};       ///< what it prints when it shuffles, if its report keeps one order
  std::string options_variable{};     ///< the environment variable from which it takes more options
  Helper helper{};
  std::function<Words(const std::vector<TestName>&)> select{};
  /// Makes a selection and the command's own filter agree.
  std::function<void(Words& command, Words& selection)> narrow{};
  std::string after{};     ///< the word that additions must follow; by default they go last
  std::string before{};    ///< a word that they must precede
  bool is_direct = false;  ///< the command plainly is this runner, so added words are sure to reach it
};

std::vector<std::string> preset_names();
/// The one that `spec` names or describes, or that its command plainly is. `cwd` is where that runs.
std::optional<Preset> preset_for(const Spec& spec, const std::filesystem::path& cwd);

/// The words that the user gives the runner, on its command line or through variables that reach it.
Words options_given(const Common& common, const Preset& preset);

/// `argv` with `words` where the runner takes them. In a shell string, "$@" marks the spot.
Words with_words(Words argv, const Words& words, const Preset& preset);

/// Gives pytest the --holdfast-* options.
Helper pytest_plugin();
Helper node_preload();

}  // namespace holdfast::checks::flake
