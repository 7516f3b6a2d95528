#pragma once
// What a check may use while it collects.

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "engine/git/repository.hpp"
#include "engine/history/flakes.hpp"
#include <holdfast/base/result.hpp>
#include <holdfast/checks/common.hpp>
#include <holdfast/process/runner.hpp>
#include <holdfast/report/model.hpp>

namespace holdfast::checks {

/// One copy of the project: the user's own, or a checkout of another commit.
struct Tree {
  std::filesystem::path root{};  ///< absolute; the folder that holds holdfast.yml
  std::string commit{};          ///< empty for the user's own
};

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

/// A text file that differs between the base and the user's tree. A side that lacks it is empty.
struct ChangedFile {
  std::string path{};  ///< relative to the top
  std::string before{};
  std::string after{};
};

struct Revision {
  std::string name{};  ///< as given, or the tag that a glob stands for
  std::string commit{};
};

/// What the history may excuse.
struct Excusable {
  history::KnownFlakes flakes{};
  int most = 0;  ///< tests in one run
};

class Trees {
 public:
  virtual ~Trees() = default;
  /// The base, with the check's `setup` done and with head's copy of `overlay` (relative to the tree).
  /// A failure's first line is its cause and remedy; any further lines are the end of a log.
  virtual Result<Tree> base(const CheckConfig& common, const std::vector<std::string>& overlay) = 0;
  /// A revision, or a glob for the newest tag that matches it.
  virtual Result<Revision> revision(const std::string& /*name*/) { return Failure{"there is no repository"}; }
  /// As base(), for another commit.
  virtual Result<Tree> other(const std::string& /*commit*/, const CheckConfig& common,
                             const std::vector<std::string>& overlay) {
    return base(common, overlay);
  }
  /// What the change has done to the files that `wanted` chooses by path. It checks nothing out. A failure
  /// says why there is no base.
  virtual Result<std::vector<ChangedFile>> changes(
      const git::OwnPaths& /*own*/, const std::function<bool(const std::string&)>& /*wanted*/) {
    return std::vector<ChangedFile>{};
  }
  /// Runs the check's `setup` in the tree once more, with `env` added. Returns whether it succeeded.
  virtual bool rebuild(const Tree& /*tree*/, const CheckConfig& /*common*/,
                       const std::map<std::string, std::string>& /*env*/) {
    return false;
  }
};

/// Where profilers' own files may be kept. Both are absolute.
struct ProfileFolders {
  std::filesystem::path in_project{};
  std::filesystem::path with_reports{};  ///< empty if the reports have no folder
};

struct Context {
  process::Runner& runner;
  Progress& progress;
  Trees& trees;
  Tree tree{};  ///< where the check runs; its `setup` is done
  std::uint64_t seed = 0;
  report::Shard shard{};  ///< this job's share of the runs of a divisible check
  Date today{};
  /// The user's tree before anything ran.
  std::optional<GitState> git{};
  git::OwnPaths own_paths{};
  /// What places are relative to: the repository's root or, outside one, the project's.
  std::filesystem::path top{};
  /// Set when another revision's policy judges: reads one of its files, by a path relative to the tree.
  std::function<std::optional<std::string>(const std::string&)> read_policy_file{};
  /// Whether the base's configuration has the same entry as the one at this place. Unset means that it has
  /// none.
  std::function<bool(const Place&)> in_base_config{};
  /// The shard that runs this check whole, if it turns out that it cannot be divided.
  int owner = 1;
  /// Whether to end at the first failure.
  bool fail_fast = false;
  /// Reads the history, which may take a fetch. Unset means that there is none.
  std::function<Excusable()> known_flakes{};
  /// Unset means that nothing is profiled.
  std::optional<ProfileFolders> profile_folders{};

  /// The same in all else.
  Context with(process::Runner& other_runner, Trees& other_trees) const;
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

/// The check's `run` in `tree`, with its folder, environment, timeout and secrets. HOLDFAST_TREE and any
/// `variables` are set, and expanded in the argv (but for a `sh -c` script) and in `env`.
process::Command command_for(const CheckConfig& common, const Tree& tree,
                             const std::optional<RunVariables>& variables = {});

/// The values to mask: those of `secrets`, from `env` or else the environment.
std::vector<std::string> secret_values(const CheckConfig& common);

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

/// A `held` result with no findings yet, filled in with all that `common` says.
report::CheckResult blank_result(const CheckConfig& common, std::string_view kind);

}  // namespace holdfast::checks
