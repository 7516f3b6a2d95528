#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "cli/command.hpp"
#include "cli/console/outputs.hpp"
#include "cli/console/progress.hpp"
#include "engine/checks/check.hpp"
#include "engine/gate/host.hpp"
#include "engine/gate/project/project.hpp"

namespace holdfast::cli {

/// One command's run in one project: the real host for its checks, and the places its report goes.
class Session {
 public:
  /// Throws, before anything runs, if `root` is no folder or a report could not be written. Reads --base and
  /// --seed where the command has them. `own` is what else the command writes, such as --keep-logs.
  Session(const Arguments& arguments, const std::filesystem::path& root, const git::OwnPaths& own = {});

  checks::Context& context() { return host_.context(); }
  sides::ProjectSides& sides() { return host_.sides(); }

  checks::CheckConfig config_for(const std::string& name, const std::vector<std::string>& argv) {
    return host_.config_for(name, argv);
  }

  /// Throws an Error if --base names no commit.
  void require_named_base(const Arguments& arguments);

  /// See gate::execute() and gate::finished().
  report::CheckResult run(const checks::Check& check, const std::function<report::CheckResult()>& work = {});
  /// See gate::execute_on_change().
  report::CheckResult run_on_change(const checks::Check& check,
                                    const std::function<report::CheckResult()>& work = {});

  report::Report report(std::vector<report::CheckResult> checks);
  /// `report({check})` comes here, and not to a list, which would copy the check.
  report::Report report(report::CheckResult check);
  /// Masks the report, prints it, writes every format asked for, and returns the exit code.
  int finish(report::Report& report);
  int finish(report::Report&& report) { return finish(report); }

 private:
  std::string command_;
  Outputs outputs_;
  ConsoleProgress progress_;
  gate::Host host_;
};

/// --config, for commands that read holdfast.yml.
Option config_option();
Option base_option();
Option label_option();
Option shard_option();
Option history_option();
std::optional<report::Shard> requested_shard(const Arguments& arguments);
/// The project that --config names, or the nearest one from the current folder upward.
gate::Project load_project(const Arguments& arguments);

}  // namespace holdfast::cli
