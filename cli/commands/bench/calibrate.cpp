#include <fmt/format.h>

#include "cli/session.hpp"
#include "engine/gate/gate.hpp"

namespace holdfast::cli {
namespace {

int run_calibrate(const Arguments& arguments) {
  const gate::Project project = load_project(arguments);
  std::vector<const checks::Check*> comparing;
  for (const gate::Entry* entry : gate::select(project, {.names = arguments.operands})) {
    if (entry->check->traits().calibrate) {
      comparing.push_back(entry->check.get());
    } else if (!arguments.operands.empty()) {
      throw Error(fmt::format("'{}' runs no command with a `regress` rule, so it has nothing to calibrate",
                              entry->check->common().name));
    }
  }
  if (comparing.empty()) throw Error("nothing to calibrate: no check runs a command with a `regress` rule");

  Session session(arguments, project.root);
  std::vector<report::CheckResult> results;
  results.reserve(comparing.size());
  for (const checks::Check* check : comparing)
    results.push_back(session.run(*check, [&] { return check->traits().calibrate(session.context()); }));
  return session.finish(session.report(std::move(results)));
}

}  // namespace

Command calibrate_command() {
  return {.name = "calibrate",
          .summary = "measure benchmark noise, and suggest thresholds",
          .usage = "[NAME...]",
          .examples = {"holdfast calibrate", "holdfast calibrate speed --verbose"},
          .options = {config_option()},
          .most_operands = any_number,
          .reports = true,
          .run = run_calibrate};
}

}  // namespace holdfast::cli
