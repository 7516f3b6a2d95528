#pragma once
// An adapter holds all that is particular to one test runner: how it is recognised, and how it is asked for a
// report, for a list, for some of its tests and for another order. A new one is a file in this folder and a
// row in runners.cpp.

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "engine/checks/launchers.hpp"
#include "engine/testreports/report.hpp"
#include <holdfast/checks/flake/observations.hpp>
#include <holdfast/checks/flake/spec.hpp>
#include <holdfast/process/runner.hpp>

namespace holdfast::checks::flake {

using Tests = std::vector<TestName>;

/// Words and variables for the command. $HOLDFAST_REPORT, $HOLDFAST_SEED, $HOLDFAST_HELPERS,
/// $HOLDFAST_SHARDS, $HOLDFAST_SHARD (from 1) and $HOLDFAST_SHARD0 (from 0) are replaced in them.
struct Addition {
  /// Any after a "--" go after the command's own "--", which is added if need be.
  Words words{};
  /// Left out if the command has one of these, or a long flag that starts with one, since the user has
  /// chosen.
  Words unless{};
  std::map<std::string, std::string> env{};
};

/// A file of ../helpers, which the runner can load from the folder $HOLDFAST_HELPERS.
struct Helper {
  std::string_view file{};
  std::string_view source{};
};

/// How tests look in the source code, so that a diff shows which of them it adds or edits.
struct SourceSyntax {
  std::string files{};  ///< a pattern for the paths that may hold tests
  /// A pattern for the start of a test. The last group that takes part is its name, and any before it name
  /// its suite.
  std::string declaration{};
};

/// Only `name` and `recognises` are needed.
struct RunnerAdapter {
  std::string name{};  ///< for the key `runner`
  /// Whether these words, which are never none, start this runner in `cwd`. It may read files, but runs
  /// nothing.
  std::function<bool(const Words& command, const std::filesystem::path& cwd)> recognises{};
  Addition always{};
  Addition report{};           ///< makes it write a report to $HOLDFAST_REPORT, or print one
  std::string report_files{};  ///< a glob, for a runner that chooses where its reports go
  Addition shuffle{};
  Addition own_order{};
  Addition seed{};                  ///< fixes the runner's own randomness
  bool shuffle_takes_seed = false;  ///< whether the order comes from `seed`
  bool replays_order = true;
  bool shuffles_unasked = true;
  Addition twice{};                 ///< runs each test two times in one process
  bool reports_both_times = false;  ///< else only the second
  bool has_no_namesakes = false;    ///< so that a second entry for a test is a retry
  Addition serial{};                ///< switches off its workers, if the check uses any
  Addition keep_going{};  ///< runs the remaining tests after a failure, whatever the project has configured
  Addition shard{};       ///< runs one share of the tests. Without it, a share of the list is selected
  Addition list{};        ///< makes it name its tests and run none
  /// Reads what `list` printed, if that is no report.
  std::function<testreports::Report(std::string_view out)> read_list{};
  bool lists_count_as_status = false;  ///< whether it then exits with the number of its tests
  std::optional<int> failure_code{};   ///< its exit code for failed tests, if it has only one
  std::string shuffle_notice{};        ///< what it prints when it shuffles, if its report keeps one order
  std::string options_variable{};      ///< the environment variable from which it takes more options
  Helper helper{};
  /// The words that run these tests, which are named as its report names them.
  std::function<Words(const Tests&)> select{};
  std::string selection_variable{};  ///< if set, it takes those words in this variable, as a JSON list
  /// Takes out of the command what would run more than the selection. Selected tests come from runs under the
  /// command's own filter, so that can go.
  std::function<void(Words& command, const Tests&)> narrow{};
  Words worker_options{};  ///< options that it would refuse beside `serial`
  SourceSyntax syntax{};
  /// Whether each test is a program, which its list gives as the test's file, with tests of its own inside.
  bool tests_are_programs = false;
  /// Turns what `report` makes it print back into what it would have shown.
  std::function<process::Sink(process::Sink shown)> console{};
  std::string after{};   ///< the word that additions must follow; by default they go last
  std::string before{};  ///< a word that they must precede
  /// Changes the fields above to fit this check, or the version of the runner that it uses.
  std::function<void(RunnerAdapter&, const Spec&, const std::filesystem::path& cwd)> adapt{};
  /// A last change to the words that are about to be added, and to the command.
  std::function<void(Words& added, process::Command&, const std::filesystem::path& helpers)> prepare{};
  bool edits_words = false;     ///< whether that needs a plain string in `run` as separate words
  bool merges_streams = false;  ///< whether its report needs stdout and stderr in one order

  // Set by runner_for().
  bool is_direct = false;  ///< the command plainly ends in this runner, so added words reach it
  Words words{};           ///< the runner's own command, without what launches it
  bool in_script = false;  ///< that command stands in a package's script, and not in the check
  Words lead{};            ///< what must come before added words for them to reach it: npm's "--"
};

/// What `runner` may name: each adapter, and "none".
Words runner_choices();
/// The one that `spec` names or describes, or that its command plainly is. `cwd` is where that runs.
std::optional<RunnerAdapter> runner_for(const Spec& spec, const std::filesystem::path& cwd);

// For the adapters.
std::set<std::string> names_of(const Tests& tests);
Words ids_of(const Tests& tests);
std::string program_name(const Words& command);
/// Whether the command's program is a file that holds this pattern.
bool program_holds(const Words& command, const std::filesystem::path& cwd, std::string_view pattern);
/// The value that the check's command would see; empty if it has none.
std::string variable_of(const Spec& spec, const std::string& name);
/// The text of a file of settings; empty if there is none.
std::string settings_in(const std::filesystem::path& file);
/// Removes each `flag VALUE` and `flag=VALUE`, and returns the last value.
std::string take_option(Words& command, std::string_view flag);

// Shared by the runners of one language.
SourceSyntax cpp_syntax();
SourceSyntax rust_syntax();
SourceSyntax javascript_syntax();
/// A JavaScript pattern for the tests' full titles.
std::string title_pattern(const Tests& tests);

}  // namespace holdfast::checks::flake
