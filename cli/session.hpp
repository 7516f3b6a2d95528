#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include <holdfast/checks/check.hpp>
#include <holdfast/checks/trees.hpp>
#include <holdfast/gate/project.hpp>
#include <holdfast/process/system.hpp>

#include "cli/command.hpp"
#include "cli/outputs.hpp"
#include "cli/progress.hpp"

namespace holdfast::cli {

/// One command's run in one project: the real world for its checks, and the places its report goes.
class Session {
 public:
  /// Throws, before anything runs, if `root` is no folder or a report could not be written. Reads --base and
  /// --seed where the command has them. `own` is what else the command writes, such as --keep-logs.
  Session(const Arguments& arguments, const std::filesystem::path& root, const git::OwnPaths& own = {});

  checks::Context& context() { return context_; }
  checks::ProjectTrees& trees() { return trees_; }

  /// The keys for a subject given on the command line, placed on a tracked file that it names or the README.
  checks::Common subject(const std::string& name, const std::vector<std::string>& argv);

  /// Runs the check's `setup` and then `work`, by default the check itself. Times it, masks its secrets, and
  /// turns a thrown Error or an interrupt into a finding.
  report::Check run(const checks::Check& check, const std::function<report::Check()>& work = {});

  /// A report of these checks, with its verdict, git state and machine filled in.
  report::Report report(std::vector<report::Check> checks) const;
  /// Prints the report, writes every format asked for, and returns the exit code.
  int finish(const report::Report& report);

 private:
  std::string command_;
  Outputs outputs_;
  git::OwnPaths own_paths_;
  std::filesystem::path root_;
  std::optional<GitState> git_;
  process::SystemRunner runner_;
  ConsoleProgress progress_;
  checks::ProjectTrees trees_;
  checks::Context context_;
};

/// --config, for commands that read holdfast.yml.
Option config_option();
/// The project that --config names, or the nearest one from the current folder upward.
gate::Project load_project(const Arguments& arguments);

}  // namespace holdfast::cli
