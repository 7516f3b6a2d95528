#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include <holdfast/checks/check.hpp>
#include <holdfast/gate/project.hpp>
#include <holdfast/gate/world.hpp>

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

  checks::Context& context() { return world_.context(); }
  checks::ProjectTrees& trees() { return world_.trees(); }

  checks::Common subject(const std::string& name, const std::vector<std::string>& argv) {
    return world_.subject(name, argv);
  }

  /// See gate::execute().
  report::Check run(const checks::Check& check, const std::function<report::Check()>& work = {});

  report::Report report(std::vector<report::Check> checks) const;
  /// Prints the report, writes every format asked for, and returns the exit code.
  int finish(const report::Report& report);

 private:
  std::string command_;
  std::optional<std::string> config_;
  Outputs outputs_;
  ConsoleProgress progress_;
  gate::World world_;
};

/// --config, for commands that read holdfast.yml.
Option config_option();
/// The project that --config names, or the nearest one from the current folder upward.
gate::Project load_project(const Arguments& arguments);

}  // namespace holdfast::cli
