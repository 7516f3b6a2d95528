#include <fmt/format.h>

#include "cli/commands/testing/suite.hpp"
#include "cli/session.hpp"

namespace holdfast::cli {
namespace {

int run_why(const Arguments& arguments) {
  const auto argv = suite_command(arguments);
  const auto& operands = arguments.operands;
  const std::size_t test_at = argv.empty() ? 1 : 0;
  if (operands.size() < test_at)
    throw Error("name a check of kind bench, flake or test, or give a command after --");
  if (operands.size() > test_at + 1)
    throw Error("with a command there is no check to name: give only the test");
  const std::string test = operands.size() > test_at ? operands[test_at] : "";
  const Seconds budget = arguments.duration("budget").value_or(Seconds(300));
  const auto investigate = [&](Session& session, const checks::Check& check) {
    return session.finish(session.report(
        {session.run(check, [&] { return check.traits().explain(session.context(), test, budget); })}));
  };
  if (!argv.empty()) {
    Session session(arguments, std::filesystem::current_path());
    return investigate(session, hunt_check(arguments, session.config_for("why", argv)));
  }

  for (const char* option : {"timeout", "report", "runner"}) {
    if (arguments.has(option))
      throw Error(fmt::format("--{0} goes with a command; a check has its own '{0}'", option));
  }
  const gate::Project project = load_project(arguments);
  const checks::Check& named = project.named(operands[0]);
  if (!named.traits().explain)
    throw Error(
        fmt::format("'{}' is of kind {}, and why works on benchmarks and tests", operands[0], named.kind()));
  Session session(arguments, project.root);
  session.require_named_base(arguments);
  return investigate(session, named);
}

}  // namespace

Command why_command() {
  auto options = with_suite_options({{"budget", "TIME", "how long to experiment (default 5m)"}});
  options.insert(options.end(), {base_option(), config_option()});
  return {.name = "why",
          .summary = "find what makes a benchmark slower, or a flaky test fail",
          .usage = "CHECK [NUMBER | TEST] | [TEST] -- COMMAND...",
          .examples = {"holdfast why speed BM_Parse --base main", "holdfast why unit Cache.Refresh",
                       "holdfast why --budget 20m -- ./run-tests"},
          .options = std::move(options),
          .most_operands = 2,
          .takes_argv = true,
          .reports = true,
          .run = run_why};
}

}  // namespace holdfast::cli
