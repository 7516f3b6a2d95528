#include "cli/session.hpp"
#include "engine/bisect/bisection.hpp"

namespace holdfast::cli {
namespace {

bisect::Request bisect_request(const Arguments& arguments) {
  if (!arguments.has("good")) throw Error("bisect needs --good REV: a commit at which the check still held");
  bisect::Request request{.good = *arguments.text("good"),
                          .bad = arguments.text("bad").value_or("HEAD"),
                          .any_message = arguments.has("any-message"),
                          .overlay = arguments.texts("overlay"),
                          .fresh = arguments.has("fresh"),
                          .strict = arguments.has("strict")};
  if (arguments.operands.size() > 1) request.subject = arguments.operands[1];
  auto& limits = request.limits;
  limits.budget = arguments.duration("budget");
  limits.trials = arguments.integer("max-trials", 1, 1'000'000).value_or(limits.trials);
  limits.confidence = arguments.fraction("confidence").value_or(limits.confidence);
  if (limits.confidence < 0.8 || limits.confidence > 0.99991) {
    throw Error("--confidence must be from 80% to 99.99%");
  }
  return request;
}

int run_bisect(const Arguments& arguments) {
  auto request = bisect_request(arguments);
  const gate::Project project = load_project(arguments);
  Session session(arguments, project.root);
  const bisect::Bisection bisection(project, arguments.operands.front(), std::move(request), session.sides());
  return session.finish(session.report({session.run(bisection)}));
}

}  // namespace

Command bisect_command() {
  return {
      .name = "bisect",
      .summary = "find the commit that broke a check, even if it fails only now and then",
      .usage = "CHECK [TEST|NUMBER] --good REV",
      .examples = {"holdfast bisect unit --good v1.4", "holdfast bisect parser 'BM_parse/*' --good HEAD~40"},
      .options = {config_option(),
                  {"good", "REV", "a commit at which the check held"},
                  {"bad", "REV", "a later one at which it fails (default: HEAD)"},
                  {"overlay", "PATH", "give every commit the work tree's copy of this", 0, true},
                  {"any-message", "", "count every failure of the test, whatever it says"},
                  {"confidence", "P", "stop at this probability (default: 99.5%)"},
                  {"budget", "TIME", "start no trial or build after this long"},
                  {"max-trials", "N", "the most runs, or measurements of a benchmark (default: 2000)"},
                  {"fresh", "", "start again instead of resuming an unfinished search"},
                  {"strict", "", "exit 3 if it ends with a range"}},
      .least_operands = 1,
      .most_operands = 2,
      .reports = true,
      .run = run_bisect};
}

}  // namespace holdfast::cli
