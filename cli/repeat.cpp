#include <holdfast/checks/bench/check.hpp>

#include "cli/bench_options.hpp"
#include "cli/session.hpp"

namespace holdfast::cli {
namespace {

int run_repeat(const Arguments& arguments) {
  if (arguments.argv.empty()) throw Error("there is no command to repeat. Try: holdfast repeat -- ./bench");
  checks::bench::Spec spec = bench_spec(arguments);
  spec.tolerance = arguments.fraction("tolerance").value_or(spec.tolerance);
  spec.any_exit = true;
  Session session(arguments, arguments.text("cwd").value_or("."));
  spec.common = session.subject("repeat", arguments.argv);
  spec.common.timeout = arguments.duration("timeout");
  const int code = session.finish(session.report({session.run(checks::bench::BenchCheck(std::move(spec)))}));
  return code == 3 ? 2 : code;
}

}  // namespace

Command repeat_command() {
  return {.name = "repeat",
          .summary = "which numbers in a command's output repeat (exit 1 unstable, 2 untrusted, 3 usage)",
          .usage = "-- COMMAND...",
          .examples = {"holdfast repeat -- openssl speed -seconds 1 sha256",
                       "holdfast repeat -n 15 -t 5% --drop '^Compiling' -- ./bench"},
          .options = with_bench_options(
              {{.name = "runs", .value = "N", .help = "measured runs (default 7)", .letter = 'n'},
               {.name = "tolerance",
                .value = "P",
                .help = "the most spread that is stable: 0.1 or 10% (the default)",
                .letter = 't'}}),
          .takes_argv = true,
          .reports = true,
          .usage_exit_code = 3,
          .run = run_repeat};
}

}  // namespace holdfast::cli
