#pragma once
// An adapter says how one test runner is recognised, and how it is asked for a
// report, for some of its tests and for another order. A new one is a file in this folder and a row in
// runners.cpp.

#include <filesystem>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "engine/checks/command_line.hpp"
#include <holdfast/checks/flake/observations.hpp>
#include <holdfast/checks/flake/spec.hpp>
#include <holdfast/process/runner.hpp>

namespace holdfast::checks::flake {

using Tests = std::vector<TestName>;

/// Words for the command, in which $HOLDFAST_REPORT, $HOLDFAST_SEED and $HOLDFAST_HELPERS are replaced.
struct Addition {
  Words words{};
  /// Left out if the command has one of these, or a long flag that starts with one, since the user has
  /// chosen.
  Words unless{};
};

/// A file of ../helpers, which the runner can load from the folder $HOLDFAST_HELPERS.
struct Helper {
  std::string_view file{};
  std::string_view source{};
};

/// Only `name` and `recognises` are needed.
struct RunnerAdapter {
  std::string name{};  ///< for the key `runner`
  /// Whether these words, which are never none, start this runner in `cwd`. It may read files, but runs
  /// nothing.
  std::function<bool(const Words& command, const std::filesystem::path& cwd)> recognises{};
  Addition always{};
  Addition report{};  ///< makes it write JUnit XML or TAP to $HOLDFAST_REPORT, or print it
  Addition shuffle{};
  Addition own_order{};
  Addition seed{};                  ///< fixes the runner's own randomness
  bool shuffle_takes_seed = false;  ///< whether the order comes from `seed`
  bool replays_order = true;
  bool shuffles_unasked = true;
  std::optional<int> failure_code{};  ///< its exit code for failed tests, if it has only one
  std::string shuffle_notice{};       ///< what it prints when it shuffles, if its report keeps one order
  std::string options_variable{};     ///< the environment variable from which it takes more options
  Helper helper{};
  /// The words that run these tests, which are named as its report names them.
  std::function<Words(const Tests&)> select{};
  /// For a runner that would run more than both the selection and the command's own filter allow. Selected
  /// tests come from runs under that filter, so it can go.
  std::function<void(Words& command, Words& selection)> narrow{};
  std::string after{};   ///< the word that additions must follow; by default they go last
  std::string before{};  ///< a word that they must precede
  /// Changes the fields above to fit this check, or the version of the runner that it uses.
  std::function<void(RunnerAdapter&, const Spec&, const std::filesystem::path& cwd)> adapt{};
  /// A last change to the words that are about to be added, and to the command.
  std::function<void(Words& added, process::Command&, const std::filesystem::path& helpers)> prepare{};
  bool is_direct =
      false;  ///< set by runner_for(): the command plainly is this runner, so added words reach it
};

/// What `runner` may name: each adapter, and "none".
Words runner_choices();
/// The one that `spec` names or describes, or that its command plainly is. `cwd` is where that runs.
std::optional<RunnerAdapter> runner_for(const Spec& spec, const std::filesystem::path& cwd);

// For the adapters.
std::set<std::string> names_of(const Tests& tests);
std::string program_name(const Words& command);
/// Whether the command's program is a file that holds this pattern.
bool program_holds(const Words& command, const std::filesystem::path& cwd, std::string_view pattern);
/// Removes each `flag VALUE` and `flag=VALUE`, and returns the last value.
std::string take_option(Words& command, std::string_view flag);

}  // namespace holdfast::checks::flake
