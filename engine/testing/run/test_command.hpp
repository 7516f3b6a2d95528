#pragma once
// One run at a time: what hunts, `why` and `bisect` are all made of.

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/checks/context.hpp"
#include "engine/testing/reports/report.hpp"
#include "engine/testing/runners/runner.hpp"
#include <holdfast/checks/flake/spec.hpp>

namespace holdfast::checks::flake {

/// The circumstances of a run, as a hunt, the test step and `why` all choose them.
struct Condition {
  enum class Folder { inherited, fresh, reused };

  std::vector<TestName> only{};         ///< empty for the whole suite
  std::optional<bool> shuffled{};       ///< by default, as the check says
  bool twice = false;                   ///< each test two times in one process
  bool serial = false;                  ///< without the runner's workers
  std::optional<std::uint64_t> seed{};  ///< in place of the run's own
  std::map<std::string, std::string> env{};
  Folder folder = Folder::inherited;  ///< its TMPDIR
  std::optional<int> starved_on{};    ///< a CPU, which it shares with busy loops
  bool copies = false;                ///< beside other copies of itself
};

/// How to make one run.
struct RunOptions {
  int number = 1;
  std::uint64_t seed = 1;
  Condition condition{};
  bool seed_everything = false;  ///< also fix the runner's and the language's own randomness
  bool keep_going = false;       ///< whatever fails
  bool list = false;             ///< only name the tests
  report::Shard shard{};         ///< for a runner that can divide its tests
  Echo echo{};
  /// A last change to the command.
  std::function<void(process::Command&)> adjust{};
};

struct Problem {
  const report::Rule* rule = nullptr;
  std::string message{};
};

struct Run {
  int number = 1;
  std::uint64_t seed = 0;
  process::Outcome outcome{};
  std::string log{};  ///< stdout, then stderr
  std::optional<testreports::Report> report{};
  std::vector<Problem> problems{};  ///< why it cannot count as a pass, whatever its status

  std::vector<std::string> stale_reports{};
  /// What the runner exits with when tests fail, if that is known.
  std::optional<int> failure_code{};

  /// Also true of the 126 and 127 by which sh says so.
  bool could_not_start = false;

  // Both are empty without a report.
  std::span<const testreports::Case> cases() const {
    return report ? std::span(report->cases) : std::span<const testreports::Case>();
  }
  Words stray_failures() const { return report ? report->stray_failures : Words{}; }
};

/// One way in which a run failed.
struct RunFailure {
  std::string test{};  ///< its id; empty if no test accounts for it
  std::string message{};
  std::string signature{};  ///< the same for the same failure, in any run and any tree
};

/// Whether the run's status is a pass, or the plain failure of a runner that reported what failed.
bool status_is_accounted_for(const Run& run);
/// Each failed test, and each failure outside the tests. Empty if nothing failed.
std::vector<RunFailure> failures_in(const Run& run);
/// Why a run that could not start did not.
std::string start_failure(const Run& run);
/// The id without its parameters. The cases of one function are one flake.
std::string_view function_of(std::string_view id);
/// The case with this id, if it passed or failed in the run.
const testreports::Case* result_of(const Run& run, const std::string& id);
/// Gives `run` its report, and the problems that the report has.
void attach_report(Run& run, std::vector<testreports::Report> parts, const Spec& spec);

/// The words that the user gives the runner, on its command line or through variables that reach it.
Words options_given(const CheckConfig& common, const RunnerAdapter& runner);
/// Appends `more`, but keeps what follows a "--" in either of them at the end.
void add_words(Words& words, const Words& more);
/// `argv` with `words` where the runner takes them. In a shell string, "$@" marks the spot.
Words with_words(Words argv, Words words, const RunnerAdapter& runner);

// Each of these makes the command into one that brings its own surroundings, so that it can be pasted.
void starve(Words& argv, int cpu);
/// Runs it once before, unseen.
void precede(Words& argv);
/// `start_others` is a script that starts them in the background.
void accompany(Words& argv, const std::string& start_others);
/// The start of a line for sh.
std::string assignments(const std::map<std::string, std::string>& env);

/// A check's command in one tree. It keeps references to `spec` and `runner`, and may be shared by threads.
class TestCommand {
 public:
  /// `helpers` is a folder for what a runner needs from holdfast; by default a temporary one.
  TestCommand(const Spec& spec, process::Runner& runner, Tree tree, std::filesystem::path helpers = {});

  Run run(const RunOptions& options) const;
  /// What run() would start, but for the condition's folder, load and copies. With no `report` path the
  /// runner is asked for no report.
  process::Command command(const RunOptions& options, const std::filesystem::path& report) const;

  const std::optional<RunnerAdapter>& adapter() const { return adapter_; }
  std::filesystem::path cwd() const { return tree_.root / spec_.common.cwd; }
  bool can_select() const { return adapter_ && adapter_->selection.words; }
  bool can_shuffle() const { return adapter_ && applies(adapter_->order.shuffle); }
  bool can_repeat() const { return adapter_ && spec_.twice && applies(adapter_->repeating.ask); }
  bool can_keep_going() const {
    return adapter_ && adapter_->launch.is_direct && applies(adapter_->keep_going);
  }
  bool can_run_serially() const { return adapter_ && applies(adapter_->workers.off); }
  bool can_shard() const { return adapter_ && applies(adapter_->shard); }
  /// The tests, without running them. Empty if the runner cannot list them, or fails to.
  std::vector<testreports::Case> list(const Tests& only = {}) const;
  bool shuffles() const { return can_shuffle() && spec_.shuffle.value_or(adapter_->order.shuffles_unasked); }
  /// Whether the adapter, and not the command itself, asks for the report.
  bool asks_for_report() const;

 private:
  bool applies(const Addition& addition) const;
  std::vector<const Addition*> additions(const RunOptions& options, bool with_report) const;
  /// The check's command without what would widen the selection of `options`.
  CheckConfig narrowed(const RunOptions& options) const;
  std::string report_pattern() const;
  /// Adds the condition's load and copies.
  void surround(const RunOptions& options, process::Command& command) const;
  process::Captured start(const RunOptions& options, const process::Command& command) const;

  const Spec& spec_;
  process::Runner& runner_;
  Tree tree_;
  std::filesystem::path helpers_;
  bool names_report_;  ///< whether the command or its `env` mentions HOLDFAST_REPORT
  std::optional<RunnerAdapter> adapter_;
  Words options_given_;
};

}  // namespace holdfast::checks::flake
