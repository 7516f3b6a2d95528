#pragma once
// How to ask each test runner for a report, for some of its tests, and for another order.

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <holdfast/checks/flake/spec.hpp>

namespace holdfast::checks::flake {

using Words = std::vector<std::string>;

struct TestName {
  std::string id{};
  std::string name{};
  std::string group{};
};

/// Words for the command, in which $HOLDFAST_REPORT and $HOLDFAST_SEED stand for the run's.
struct Addition {
  Words words{};
  Words unless{};  ///< left out if the command already holds one of these, since the user has chosen
};

struct Preset {
  std::string name{};
  Addition always{};
  Addition report{};
  Addition shuffle{};
  Addition seed{};                  ///< fixes the runner's own randomness
  bool shuffle_takes_seed = false;  ///< whether the order comes from `seed`
  bool replays_order = true;
  std::function<Words(const std::vector<TestName>&)> select{};
  std::string after{};   ///< the word that additions must follow; by default they go last
  std::string before{};  ///< a word that they must precede
};

std::vector<std::string> preset_names();
/// The one that `spec` names or describes, or that its command plainly is. `cwd` is where that runs.
std::optional<Preset> preset_for(const Spec& spec, const std::filesystem::path& cwd);

bool is_shell(const Words& argv);
/// `argv` with `words` where the runner takes them. In a shell string, "$@" marks the spot.
Words with_words(Words argv, const Words& words, const Preset& preset);

/// The source of the module that gives pytest the --holdfast-* options.
std::string_view pytest_plugin();
inline constexpr std::string_view pytest_plugin_name = "holdfast_pytest";

}  // namespace holdfast::checks::flake
