#include <algorithm>

#include <fmt/format.h>

#include <holdfast/base/text.hpp>
#include <holdfast/checks/bench/adapters/adapter.hpp>
#include <holdfast/checks/bench/check.hpp>

#include "cli/bench_options.hpp"
#include "cli/session.hpp"

namespace holdfast::cli {
namespace {

std::vector<checks::bench::Hold> compared_numbers(const Arguments& arguments) {
  const auto threshold = checks::bench::parse_threshold(arguments.text("regress").value_or("5%"));
  if (!threshold) throw Error("--regress: " + threshold.error());
  checks::bench::Hold hold{.regress = *threshold};
  if (const auto rule_out = arguments.fraction("rule-out")) {
    const auto checked = checks::bench::checked_rule_out(*rule_out, hold.regress);
    if (!checked) throw Error("--rule-out: " + checked.error());
    hold.rule_out = *checked;
  }
  if (const auto better = arguments.text("better")) {
    if (*better != "lower" && *better != "higher")
      throw Error(fmt::format("--better: expected lower or higher, not '{}'", *better));
    hold.better = *better == "lower" ? numbers::Better::lower : numbers::Better::higher;
  }
  std::vector<checks::bench::Hold> holds;
  for (const auto& key :
       arguments.has("number") ? arguments.texts("number") : std::vector<std::string>{"process.wall"}) {
    holds.emplace_back(hold).key = key;
  }
  return holds;
}

int run_compare(const Arguments& arguments) {
  const bool two_commands = arguments.operands.size() == 2 && arguments.argv.empty() &&
                            !arguments.has("base") && !arguments.has("overlay");
  if (!two_commands && (!arguments.operands.empty() || arguments.argv.empty())) {
    throw Error(
        "give two commands, as in `holdfast compare 'old' 'new'`, or one and a base, as in `holdfast compare "
        "--base main -- ./bench`");
  }
  checks::bench::Spec spec = bench_spec(arguments);
  spec.holds = compared_numbers(arguments);
  spec.max_runs = arguments.integer("max-runs", 2, checks::bench::most_runs).value_or(spec.max_runs);
  spec.budget = arguments.duration("budget").value_or(spec.budget);
  spec.overlay = arguments.texts("overlay");
  const auto pairing = checks::bench::parse_pairing(arguments.text("pairing").value_or("auto"));
  if (!pairing) throw Error("--pairing: " + pairing.error());
  spec.pairing = *pairing;
  spec.harness = arguments.text("harness").value_or("");
  if (const auto names = checks::bench::harness_choices();
      arguments.has("harness") && std::count(names.begin(), names.end(), spec.harness) == 0)
    throw Error(fmt::format("--harness: expected one of {}, not '{}'", join(names, ", "), spec.harness));
  if (two_commands) spec.rival = process::shell(arguments.operands[0]);

  Session session(arguments, arguments.text("cwd").value_or("."));
  spec.common =
      session.subject("compare", two_commands ? process::shell(arguments.operands[1]) : arguments.argv);
  session.context().fail_fast = arguments.has("fail-fast");
  spec.common.timeout = arguments.duration("timeout");
  spec.common.strict = arguments.has("strict");
  if (const auto setup = arguments.text("setup")) spec.common.setup = process::shell(*setup);
  return session.finish(session.report({session.run(checks::bench::BenchCheck(std::move(spec)))}));
}

}  // namespace

Command compare_command() {
  return {
      .name = "compare",
      .summary = "is command B worse than A, or this tree worse than a base commit",
      .usage = "A B | [--base REV] -- COMMAND...",
      .examples = {"holdfast compare 'gzip -1 -c data' 'gzip -6 -c data'",
                   "holdfast compare --base main --setup make --number 'BM_*' -- build/bench"},
      .options = with_bench_options(
          {{.name = "number",
            .value = "GLOB",
            .help = "the numbers to compare (default process.wall)",
            .repeatable = true},
           {.name = "regress",
            .value = "P",
            .help = "how much worse is allowed: a percentage or an amount (default 5%)"},
           {.name = "rule-out", .value = "P", .help = "exit 3 if an undecided number may be this much worse"},
           {.name = "better", .value = "WAY", .help = "lower or higher, where the unit does not say"},
           {.name = "base",
            .value = "REV",
            .help = "the commit to compare with (default: from CI, else the merge base)"},
           {.name = "setup", .value = "SCRIPT", .help = "builds each tree; never timed"},
           {.name = "overlay",
            .value = "PATH",
            .help = "give the base this tree's copy of PATH",
            .repeatable = true},
           {.name = "max-runs", .value = "N", .help = "the most runs of each side (default 400)"},
           {.name = "budget", .value = "TIME", .help = "the most time to spend (default 5m)"},
           {.name = "harness",
            .value = "NAME",
            .help = "the harness behind a script, or none to run the command whole"},
           {.name = "pairing", .value = "HOW", .help = "auto, together or in-turn (default auto)"},
           {.name = "fail-fast", .help = "stop at the first regression"},
           {.name = "strict", .help = "exit 3 if it is inconclusive"}}),
      .most_operands = 2,
      .takes_argv = true,
      .reports = true,
      .run = run_compare};
}

}  // namespace holdfast::cli
