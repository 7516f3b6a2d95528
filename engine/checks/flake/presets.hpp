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
  Addition seed{};                  ///< fixes the runner's own randomness
  bool shuffle_takes_seed = false;  ///< whether the order comes from `seed`
  bool replays_order = true;
  bool shuffles_unasked = true;
  std::optional<int> failure_code{};  ///< its exit code for failed tests; none where a script may change it
  Helper helper{};
  std::function<Words(const std::vector<TestName>&)> select{};
  std::string after{};   ///< the word that additions must follow; by default they go last
  std::string before{};  ///< a word that they must precede
};

std::vector<std::string> preset_names();
/// The one that `spec` names or describes, or that its command plainly is. `cwd` is where that runs.
std::optional<Preset> preset_for(const Spec& spec, const std::filesystem::path& cwd);

/// `argv` with `words` where the runner takes them. In a shell string, "$@" marks the spot.
Words with_words(Words argv, const Words& words, const Preset& preset);

/// Gives pytest the --holdfast-* options.
Helper pytest_plugin();
Helper node_preload();

}  // namespace holdfast::checks::flake
