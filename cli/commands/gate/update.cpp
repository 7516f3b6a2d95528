#include "cli/commands/record/signing.hpp"
#include "cli/session.hpp"
#include "engine/gate/gate.hpp"

namespace holdfast::cli {
namespace {

int run_update(const Arguments& arguments) {
  const auto key = signing_key(arguments);
  const gate::Project project = load_project(arguments);
  std::vector<const checks::Check*> storing;
  for (const auto* entry :
       gate::select(project, {.names = arguments.operands, .tags = arguments.texts("tag")})) {
    if (!entry->docs.empty() || !entry->check->traits().policy_files.empty())
      storing.push_back(entry->check.get());
  }
  if (storing.empty())
    throw Error("nothing to update: none of these checks has a record or a number quoted in a doc");

  // What is being rewritten must not make the tree count as dirty for the records made in this run.
  git::OwnPaths stored;
  for (const auto& entry : project.entries) {
    for (const auto& path : entry.check->traits().stored_files) stored.push_back(project.root / path);
  }
  Session session(arguments, project.root, stored);
  std::vector<report::CheckResult> results;
  results.reserve(storing.size());
  for (const auto* check : storing)
    results.push_back(session.run(*check, [&] { return check->traits().update(session.context(), key); }));
  return session.finish(session.report(std::move(results)));
}

}  // namespace

Command update_command() {
  return {.name = "update",
          .summary = "update the records, and the numbers quoted in docs",
          .usage = "[NAME...]",
          .examples = {"holdfast update", "holdfast update totals"},
          .options = {config_option(),
                      {"tag", "TAG", "update the checks that have this tag", 0, true},
                      sign_option("the records")},
          .most_operands = any_number,
          .reports = true,
          .run = run_update};
}

}  // namespace holdfast::cli
