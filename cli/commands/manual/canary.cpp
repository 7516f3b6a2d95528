#include <array>

#include <fmt/format.h>

#include "cli/command.hpp"
#include "engine/base/text.hpp"
#include "engine/process/console.hpp"
#include "engine/process/system.hpp"
#include "engine/report/writers/formats.hpp"
#include "engine/store/files.hpp"
#include <holdfast/process/interrupt.hpp>

namespace holdfast::cli {
namespace {

/// A shell script that calls this very binary as "$H", in an empty folder of its own.
struct CanaryCase {
  std::string_view claim;
  std::string_view script;
  int exit_code;
  std::string_view prints;
};

// No case depends on the clock, so a busy machine cannot fail one.
constexpr auto canary_cases = std::to_array<CanaryCase>({
    {"a still number is STABLE", R"("$H" repeat -n 3 -- echo 'p50: 37 ms')", 0, "RESULT: STABLE\n"},
    {"a number in a unit that rescales is STABLE",
     R"("$H" repeat -n 3 -- sh -c 'test $HOLDFAST_RUN = 2 && echo t: 1.01 ms || echo t: 999 us')", 0,
     "RESULT: STABLE\n"},
    {"a moved number is UNSTABLE", R"("$H" repeat -n 3 -- sh -c 'echo "p50: ${HOLDFAST_RUN}0 ms"')", 1,
     "RESULT: UNSTABLE"},
    {"an extra line is SHAPE-CHANGED",
     R"("$H" repeat -n 3 -- sh -c 'echo n: 1; test $HOLDFAST_RUN != 2 || echo retrying')", 1,
     "RESULT: SHAPE-CHANGED"},
    {"output with no number is UNTRUSTED", R"("$H" repeat -n 2 -- echo done)", 2, "RESULT: UNTRUSTED"},
    {"a tolerance that hides all is UNTRUSTED", R"("$H" repeat -n 2 -t 50% -- echo 'n: 1')", 2,
     "RESULT: UNTRUSTED"},
    {"a kept limit holds",
     R"(echo 'checks: {c: {kind: bench, run: echo p50 37 ms, hold: {p50: {max: 40 ms}}}}' >holdfast.yml; "$H" check)",
     0, "RESULT: held"},
    {"a passed limit is broken",
     R"(echo 'checks: {c: {kind: bench, run: echo p50 41 ms, hold: {p50: {max: 40 ms}}}}' >holdfast.yml; "$H" check)",
     1, "limit-exceeded"},
    {"a rule that matches nothing is untrusted",
     R"(echo 'checks: {c: {kind: bench, run: echo p50 37 ms, hold: {p99: {max: 40 ms}}}}' >holdfast.yml; "$H" check)",
     3, "no-such-number"},
    {"equal commands compare as HELD",
     R"("$H" compare --number t 'echo t: 10$HOLDFAST_RUN ms' 'echo t: 10$HOLDFAST_RUN ms')", 0,
     "RESULT: HELD"},
    {"a slower command is REGRESSED",
     R"("$H" compare --number t 'echo t: 10$HOLDFAST_RUN ms' 'echo t: 12$HOLDFAST_RUN ms')", 1,
     "RESULT: REGRESSED"},
    {"a passing subject is STABLE-PASS", R"("$H" hunt --times 4 -- true)", 0, "RESULT: STABLE-PASS"},
    {"a failing subject is STABLE-FAIL", R"("$H" hunt --times 4 -- false)", 1, "RESULT: STABLE-FAIL"},
    {"an alternating subject is FLAKY at 4 runs", R"("$H" hunt --times 4 --cmd 'rm mark || ! touch mark')", 1,
     "RESULT: FLAKY"},
    {"two different failures are FLAKY", R"("$H" hunt --times 2 --cmd 'exit $HOLDFAST_RUN')", 1,
     "RESULT: FLAKY"},
    {"a hunt keeps one log for each run", R"("$H" hunt --times 3 --keep-logs logs -- true && echo logs/* .)",
     0, "logs/meta.txt logs/run-01.log logs/run-02.log logs/run-03.log ."},
    {"a program that is missing is untrusted", R"("$H" hunt -- ./absent)", 3, "RESULT: UNTRUSTED"},
    {"a hunt with no command is refused", R"("$H" hunt)", 2, "no command"},
    {"a hunt of one run is refused", R"("$H" hunt --times 1 -- true)", 2, "--times"},
    {"a passing test step holds", R"("$H" test -- printf '1..1\nok 1 - a\n')", 0, "RESULT: PASSED"},
    {"a test that always fails breaks the test step",
     R"("$H" test -- sh -c 'printf "1..1\nnot ok 1 - a\n"; exit 1')", 1, "RESULT: FAILED"},
    {"a true quoted number holds",
     R"(echo 'checks: {c: {kind: bench, run: echo n 7}}' >holdfast.yml; echo '7 <!-- holdfast: c/n -->' >README.md; "$H" check)",
     0, "RESULT: held"},
    {"a stale quoted number is broken",
     R"(echo 'checks: {c: {kind: bench, run: echo n 8}}' >holdfast.yml; echo '7 <!-- holdfast: c/n -->' >README.md; "$H" check)",
     1, "stale-quote"},
    {"an unchanged result is REPRODUCED",
     R"(echo 7 >data; "$H" record -- cat data; "$H" verify .holdfast/records/*.json)", 0,
     "RESULT: REPRODUCED"},
    {"changed output is DIFFERENT",
     R"(echo 7 >data; "$H" record -- cat data; echo 8 >data; "$H" verify .holdfast/records/*.json)", 1,
     "RESULT: DIFFERENT"},
    {"a changed file is DIFFERENT",
     R"(echo 7 >data; "$H" record --file copy -- cp data copy; echo 8 >data; "$H" verify .holdfast/records/*.json)",
     1, "RESULT: DIFFERENT"},
    {"a check with no record is untrusted",
     R"(echo 'checks: {c: {kind: record, run: echo 7}}' >holdfast.yml; "$H" check)", 3, "record-missing"},
});

/// Returns what went wrong; empty if nothing did.
std::string try_case(const CanaryCase& test, process::Runner& runner) {
  const store::TemporaryFolder folder(process::scratch_folder());
  const auto run = process::capture(runner, {.argv = process::shell(std::string(test.script)),
                                             .cwd = folder.path(),
                                             .env = {{"H", process::own_executable()}},
                                             .timeout = Seconds(120)});
  const std::string output = run.out + run.err;
  if (run.outcome.ended_like({.code = test.exit_code}) && contains(output, test.prints)) return "";
  return fmt::format("expected exit {} and \"{}\", but got {} from:\n{}\n{}", test.exit_code,
                     trim(test.prints), run.outcome.describe(), test.script, last_lines(output, 4));
}

}  // namespace

int run_canary(const Arguments& /*arguments*/) {
  process::SystemRunner runner;
  std::size_t passed = 0;
  for (const auto& test : canary_cases) {
    const std::string problem = printable(try_case(test, runner));
    if (process::interrupt_signal() != 0) return 1;
    passed += problem.empty() ? 1U : 0U;
    print(fmt::format("  {}  {}\n", problem.empty() ? "pass" : "FAIL", test.claim));
    for (const auto line : split_lines(problem)) print(writers::disarm(fmt::format("          {}\n", line)));
  }
  const bool sound = passed == canary_cases.size();
  print(fmt::format("\n{}CANARY {} {}/{}\n",
                    sound ? "" : "Do not trust this binary's verdicts: build or install it again.\n",
                    sound ? "PASS" : "FAIL", passed, canary_cases.size()));
  return sound ? 0 : 1;
}

Command canary_command() {
  return {.name = "canary",
          .summary = "prove that this binary can go red and green",
          .examples = {"holdfast canary"},
          .run = run_canary};
}

}  // namespace holdfast::cli
