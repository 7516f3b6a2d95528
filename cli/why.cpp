#include <fmt/format.h>

#include <holdfast/checks/flake/flake.hpp>
#include <holdfast/why/why.hpp>

#include "cli/session.hpp"
#include "cli/test_command.hpp"

namespace holdfast::cli {
namespace {

int investigate(Session& session, const checks::flake::FlakeCheck& check, why::Question question) {
  const auto work = [&] {
    question.means = why::means_of_this_machine(session.context().runner);
    return why::judge(check.spec(), why::collect(check.spec(), session.context(), question));
  };
  return session.finish(session.report({session.run(check, work)}));
}

int explain_flake(const Arguments& arguments) {
  const auto argv = test_command(arguments);
  const auto& operands = arguments.operands;
  const std::size_t test_at = argv.empty() ? 1 : 0;
  if (operands.size() < test_at) throw Error("name a check of kind flake, or give a command after --");
  if (operands.size() > test_at + 1)
    throw Error("with a command there is no check to name: give only the test");
  why::Question question{.test = operands.size() > test_at ? operands[test_at] : "",
                         .here = std::filesystem::current_path()};
  question.budget = arguments.duration("budget").value_or(question.budget);
  if (!argv.empty()) {
    Session session(arguments, question.here);
    return investigate(session, checks::flake::FlakeCheck(test_spec(arguments, session.subject("why", argv))),
                       question);
  }

  for (const char* option : {"timeout", "report", "runner"}) {
    if (arguments.has(option))
      throw Error(fmt::format("--{0} goes with a command; a check has its own '{0}'", option));
  }
  const gate::Project project = load_project(arguments);
  const checks::Check& named = project.named(operands[0]);
  const auto* check = dynamic_cast<const checks::flake::FlakeCheck*>(&named);
  if (check == nullptr)
    throw Error(fmt::format("'{}' is of kind {}, and why works on kind flake", operands[0], named.kind()));
  Session session(arguments, project.root);
  return investigate(session, *check, question);
}

}  // namespace

Command why_command() {
  auto options = with_test_command_options({{"budget", "TIME", "how long to experiment (default 5m)"}});
  options.push_back(config_option());
  return {.name = "why",
          .summary = "find the condition that makes a flaky test fail",
          .usage = "CHECK [TEST] | [TEST] -- COMMAND...",
          .examples = {"holdfast why unit Cache.Refresh", "holdfast why --budget 20m -- pytest tests"},
          .options = std::move(options),
          .most_operands = 2,
          .takes_argv = true,
          .reports = true,
          .run = explain_flake};
}

}  // namespace holdfast::cli
