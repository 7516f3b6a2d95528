#pragma once
// What a check may use while it collects.

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "engine/checks/sides.hpp"
#include "engine/git/repository.hpp"
#include "engine/history/trends/flakes.hpp"
#include "engine/process/runner.hpp"
#include <holdfast/base/result.hpp>
#include <holdfast/checks/common.hpp>
#include <holdfast/report/model.hpp>

namespace holdfast::checks {

/// Shows a subject's output as it comes. Either may be empty.
struct Echo {
  process::Sink out{};
  process::Sink err{};
};

/// Says nothing unless overridden.
class Progress {
 public:
  virtual ~Progress() = default;
  /// `total` is the most steps there will be; 0 if that is unknown.
  virtual void begin(const std::string& /*activity*/, int /*total*/) {}
  /// The activity will be over within this time, however many steps are left.
  virtual void limit(Seconds /*left*/) {}
  virtual void advance(int /*done*/, const std::string& /*note*/ = {}) {}
  virtual void end() {}
  /// Where a subject's own output is shown, from now until the next begin() or end().
  virtual Echo pass_through() { return {}; }
};

/// What the history may excuse.
struct Excusable {
  history::KnownFlakes flakes{};
  int most = 0;                          ///< tests in one run
  std::set<std::string> passed_since{};  ///< the tests that have had a clean run since they last flaked
};

/// Where profilers' own files may be kept. Both are absolute.
struct ProfileFolders {
  std::filesystem::path in_project{};
  std::filesystem::path with_reports{};  ///< empty if the reports have no folder
};

/// Whose results these are, and of what.
struct Origin {
  std::optional<GitState> git{};  ///< the user's tree before anything ran
  git::OwnPaths own_paths{};
  // As report::CheckResult has them.
  std::string project{};
  std::string label{};
};

/// What the gate knows of other revisions. Each may be unset.
struct Policy {
  /// When another revision's policy judges: reads one of its files, by a path relative to the tree.
  std::function<std::optional<std::string>(const std::string&)> read_file{};
  /// Whether the base's configuration has the same entry as the one at this place.
  std::function<bool(const Place&)> base_has{};
  std::function<Excusable()> known_flakes{};  ///< reads the history, which may take a fetch
};

/// What the command line asks of every check.
struct RunChoices {
  bool fail_fast = false;
  bool lets_inconclusive_pass = false;  ///< unless the check itself is strict
  bool measures_all = false;            ///< also the benchmarks that the change cannot have reached
  std::optional<ProfileFolders> profile_folders{};  ///< none if nothing is to be profiled
};

struct Context {
  process::Runner& runner;
  Progress& progress;
  Sides& sides;
  Tree tree{};  ///< where the check runs; its `setup` is done
  std::uint64_t seed = 0;
  report::Shard shard{};  ///< this job's share of the runs of a divisible check
  Date today{};
  /// What places are relative to: the repository's root or, outside one, the project's.
  std::filesystem::path top{};
  int owner = 1;  ///< the shard that runs this check whole, if it turns out that it cannot be divided
  Reference reference{};
  Origin origin{};
  Policy policy{};
  RunChoices choices{};

  /// The same in all else.
  Context with(process::Runner& other_runner) const;
  /// `tree` and `reference`, which also takes `overlay` from the user's tree.
  Result<std::unique_ptr<TwoSides>> two_sides(const CheckConfig& common,
                                              const std::vector<std::string>& overlay = {}) const;
  Result<std::vector<ChangedFile>> changes(const std::function<bool(const std::string&)>& wanted) const {
    return sides.changes(tree, reference, wanted);
  }
};

/// The seed of one run, from 1 to 99999, which is a range that every test runner takes. Run 1 gets `seed`
/// itself, so that `--seed` with any run's seed replays that run first.
std::uint64_t seed_of_run(std::uint64_t seed, int run);

/// What bench and flake runs are told.
struct RunVariables {
  int run = 0;                     ///< HOLDFAST_RUN
  std::uint64_t seed = 0;          ///< HOLDFAST_SEED
  std::filesystem::path report{};  ///< HOLDFAST_REPORT
};

/// The check's `run` in `tree`, with its folder, environment and timeout. HOLDFAST_TREE,
/// HOLDFAST_PORT and any `variables` are set, and expanded in the argv (but for a `sh -c` script) and in
/// `env`. The user's paths lead to the tree's own, there and in inherited variables.
process::Command command_for(const CheckConfig& common, const Tree& tree,
                             const std::optional<RunVariables>& variables = {});

/// The existing files that the command's words name, in order, as absolute paths: in its folder or, for a
/// program, on its PATH. A shell script counts word by word.
std::vector<std::filesystem::path> files_named_by(const process::Command& command);

/// Whether this process was started, however indirectly, by that check in that tree.
bool is_running_already(const CheckConfig& common, const Tree& tree);

/// Masks from now on the values of its `secrets`, and the secrets in its `env`.
void learn_secrets(const CheckConfig& common);

/// The result word of a check that another shard runs.
inline constexpr std::string_view other_shard = "OTHER-SHARD";
/// The result of a check that `context.owner` runs.
report::CheckResult left_to_owner(const CheckConfig& common, std::string_view kind, const Context& context);

/// "`key`" in holdfast.yml, or "--key" on the command line.
std::string spelled_key(const CheckConfig& common, std::string_view key);
/// "holdfast COMMAND NAME", with any --config, for a next step.
std::string holdfast_command(const CheckConfig& common, std::string_view command);
/// A finding's text, from text whose first line is the cause and whose other lines are the end of a log.
report::Finding with_log(std::string_view text);
/// The result of a check that could not be carried out. `cause` is as for with_log().
report::CheckResult untrusted(report::CheckResult result, const report::Rule& rule, std::string_view cause);

/// A `held` result with no findings yet, filled in with all that `common` says.
report::CheckResult blank_result(const CheckConfig& common, std::string_view kind);

}  // namespace holdfast::checks
