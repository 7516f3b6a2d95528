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
#include "engine/process/runner.hpp"
#include "engine/testing/reports/report.hpp"
#include "engine/testing/run/observations.hpp"
#include <holdfast/checks/flake/spec.hpp>

namespace holdfast::checks::flake {

using Tests = std::vector<TestName>;
/// Whether these words, which are never none, start a runner in `cwd`. It may read files, but runs nothing.
using Recogniser = std::function<bool(const Words& command, const std::filesystem::path& cwd)>;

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

struct Reporting {
  Addition ask{};       ///< makes it write a report to $HOLDFAST_REPORT, or print one
  std::string files{};  ///< a glob, for a runner that chooses where its reports go
  /// Turns what `ask` makes it print back into what it would have shown.
  std::function<process::Sink(process::Sink shown)> console{};
  bool merges_streams = false;        ///< whether its report needs stdout and stderr in one order
  std::optional<int> failure_code{};  ///< its exit code for failed tests, if it has only one
  bool has_no_namesakes = false;      ///< so that a second entry for a test is a retry
};

struct Ordering {
  Addition shuffle{};
  Addition own{};
  Addition seed{};          ///< fixes the runner's own randomness
  bool takes_seed = false;  ///< whether a shuffled order comes from `seed`
  bool replays = true;
  bool shuffles_unasked = true;
  std::string notice{};  ///< what it prints when it shuffles, if its report keeps one order
};

struct Repeating {
  Addition ask{};             ///< runs each test two times in one process
  bool reports_both = false;  ///< else only the second
};

struct Workers {
  Addition off{};
  Words options{};  ///< that it would refuse beside `off`
};

struct TestListing {
  Addition ask{};  ///< makes it name its tests and run none
  /// Reads what it then printed, if that is no report.
  std::function<testreports::Report(std::string_view out)> read{};
  bool exits_with_count = false;
  bool names_programs = false;  ///< each test is a program, given as its file, with tests of its own inside
};

struct Selecting {
  /// The words that run these tests, which are named as its report names them.
  std::function<Words(const Tests&)> words{};
  std::string variable{};  ///< if set, it takes those words in this variable, as a JSON list
  /// Takes out of the command what would run more than the selection. Selected tests come from runs under the
  /// command's own filter, so that can go.
  std::function<void(Words& command, const Tests&)> narrow{};
};

/// How words get into its command.
struct Adding {
  std::string options_variable{};  ///< the environment variable from which it takes more options
  std::string after{};             ///< the word that additions must follow; by default they go last
  std::string before{};            ///< a word that they must precede
  /// A last change to the words that are about to be added, and to the command.
  std::function<void(Words& added, process::Command&, const std::filesystem::path& helpers)> prepare{};
  bool edits_words = false;  ///< whether that needs a plain string in `run` as separate words
};

/// How one check starts it.
struct Launch {
  bool is_direct = false;  ///< the command plainly ends in this runner, so added words reach it
  Words words{};           ///< the runner's own command, without what launches it
  bool in_script = false;  ///< that command stands in a package's script, and not in the check
  Words lead{};            ///< what must come before added words for them to reach it: npm's "--"
};

/// What is left empty is something that the runner cannot do. `hunt` needs only a report, but the test step
/// also needs `selection` to retry a test and `syntax` to find a new one.
struct RunnerAdapter {
  std::string name{};  ///< for the key `runner`
  Recogniser recognises{};
  Addition always{};
  Reporting reporting{};
  Ordering order{};
  Repeating repeating{};
  Workers workers{};
  Addition keep_going{};  ///< runs the remaining tests after a failure, whatever the project has configured
  Addition shard{};       ///< runs one share of the tests. Without it, a share of the list is selected
  TestListing listing{};
  Selecting selection{};
  Helper helper{};
  SourceSyntax syntax{};
  Adding adding{};
  /// Changes the fields above to fit this check, or the version of the runner that it uses.
  std::function<void(RunnerAdapter&, const Spec&, const std::filesystem::path& cwd)> adapt{};
  Launch launch{};  ///< set by runner_for()
};

/// What `runner` may name: each adapter, and "none".
Words runner_choices();
/// The one that `spec` names or describes, or that its command plainly is. `cwd` is where that runs.
std::optional<RunnerAdapter> runner_for(const Spec& spec, const std::filesystem::path& cwd);

// For the adapters.
std::set<std::string> names_of(const Tests& tests);
Words ids_of(const Tests& tests);
std::string program_name(const Words& command);
/// Commands whose first words fit the pattern, with the program's folder left out.
Recogniser command_like(std::string_view pattern);
/// Native programs that hold the pattern. Write it with classes, so that one which links it does not match.
Recogniser program_holding(std::string_view pattern);
/// Reads a list in which each match gives a test's group and its name.
decltype(TestListing::read) rows_like(std::string_view pattern);
decltype(Selecting::narrow) without_options(Words flags);
/// The value that the check's command would see; empty if it has none.
std::string variable_of(const Spec& spec, const std::string& name);
/// The text of a file of settings; empty if there is none.
std::string settings_in(const std::filesystem::path& file);
/// Removes each `flag VALUE` and `flag=VALUE`, and returns the last value.
std::string take_option(Words& command, std::string_view flag);

// Shared by the runners of one language.
SourceSyntax cpp_syntax();
SourceSyntax rust_syntax();
SourceSyntax python_syntax();
void add_to_python_path(process::Command& command, const std::filesystem::path& helpers);
SourceSyntax javascript_syntax();
/// A JavaScript pattern for the tests' full titles.
std::string title_pattern(const Tests& tests);

}  // namespace holdfast::checks::flake
