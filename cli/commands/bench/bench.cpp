// `repeat` and `compare`: a bench check made from flags.
#include "cli/session.hpp"
#include "engine/bench/check.hpp"

namespace holdfast::cli {
namespace {

namespace bench = checks::bench;

/// `own`, and then the options that say how to run a benchmark and read its output.
std::vector<Option> with_bench_options(const config::Keys& keys, std::vector<Option> own) {
  own.insert(own.end(), {option_for(keys, "warmup", 'w'),
                         option_for(keys, "ignore", 'i'),
                         option_for(keys, "from", 'f'),
                         option_for(keys, "drop", 'd'),
                         option_for(keys, "format"),
                         option_for(keys, "decimal_mark"),
                         option_for(keys, "report"),
                         option_for(keys, "timeout"),
                         {"cwd", "DIR", "the folder to run in", 'C'}});
  return own;
}

int run_bench(const Arguments& arguments, bench::Spec spec, const std::vector<std::string>& argv) {
  Session session(arguments, arguments.text("cwd").value_or("."));
  session.context().choices.fail_fast = arguments.has("fail-fast");
  spec.common = session.config_for(arguments.command, argv);
  bench::BenchCheck check(std::move(spec));
  arguments.read(check.keys());
  const bool is_about_change = check.spec.compares() && check.spec.rival.empty();
  return session.finish(session.report(is_about_change ? session.run_on_change(check) : session.run(check)));
}

int run_repeat(const Arguments& arguments) {
  if (arguments.argv.empty()) throw Error("there is no command to repeat. Try: holdfast repeat -- ./bench");
  const int code = run_bench(arguments, {.any_exit = true}, arguments.argv);
  return code == 3 ? 2 : code;
}

int run_compare(const Arguments& arguments) {
  const bool two_commands = arguments.operands.size() == 2 && arguments.argv.empty() &&
                            !arguments.has("base") && !arguments.has("overlay");
  if (!two_commands && (!arguments.operands.empty() || arguments.argv.empty())) {
    throw Error(
        "give two commands, as in `holdfast compare 'old' 'new'`, or one and a base, as in `holdfast compare "
        "--base main -- ./bench`");
  }
  bench::NumberRule rule{.regress = numbers::Quantity{5, "%"}};
  arguments.read(bench::rule_keys(rule));
  bench::Spec spec;
  for (const auto& name :
       arguments.has("number") ? arguments.texts("number") : std::vector<std::string>{"process.wall"})
    spec.holds.emplace_back(rule).key = name;
  if (two_commands) spec.rival = process::shell(arguments.operands[0]);
  return run_bench(arguments, std::move(spec),
                   two_commands ? process::shell(arguments.operands[1]) : arguments.argv);
}

}  // namespace

Command repeat_command() {
  const auto keys = bench::BenchCheck().keys();
  return {.name = "repeat",
          .summary = "run a command several times, and show which of its numbers are stable",
          .usage = "-- COMMAND...",
          .examples = {"holdfast repeat -- openssl speed -seconds 1 sha256",
                       "holdfast repeat -n 15 -t 5% --drop '^Compiling' -- ./bench"},
          .options = with_bench_options(
              keys, {option_for(keys, "runs", 'n'), option_for(keys, "tolerance", 't'), label_option()}),
          .takes_argv = true,
          .reports = true,
          .usage_exit_code = 3,
          .run = run_repeat};
}

Command compare_command() {
  bench::NumberRule rule;
  const auto keys = config::joined(bench::BenchCheck().keys(), bench::rule_keys(rule));
  Option regress = option_for(keys, "regress");
  regress.help += " (default 5%)";
  return {.name = "compare",
          .summary = "compare two commands, or the working tree with a commit",
          .usage = "A B | [--base REV] -- COMMAND...",
          .examples = {"holdfast compare 'gzip -1 -c data' 'gzip -6 -c data'",
                       "holdfast compare --base main --setup make --number 'BM_*' -- build/bench"},
          .options = with_bench_options(
              keys, {{"number", "GLOB", "the numbers to compare, by default process.wall", 0, true},
                     regress,
                     option_for(keys, "rule_out"),
                     option_for(keys, "better"),
                     base_option(),
                     label_option(),
                     option_for(keys, "setup"),
                     option_for(keys, "serve"),
                     option_for(keys, "ready"),
                     option_for(keys, "overlay"),
                     option_for(keys, "max_runs"),
                     option_for(keys, "budget"),
                     option_for(keys, "harness"),
                     option_for(keys, "pairing"),
                     option_for(keys, "measure"),
                     {"fail-fast", "", "stop at the first regression"},
                     option_for(keys, "strict")}),
          .most_operands = 2,
          .takes_argv = true,
          .reports = true,
          .run = run_compare};
}

}  // namespace holdfast::cli
