// What some runners say only on their console.
#include <algorithm>
#include <unordered_map>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/testing/reports/formats.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::testreports {
namespace {

/// CTest 3.25 tells a crash from a failure only there.
void mark_ctest_crashes(Report& report, std::string_view console) {
  static const Regex entry(R"((?m)^\t *\d+ - (.*) \(([\w ]+)\)(?: .*)?\r?$)");
  const auto summary = console.rfind("The following tests FAILED:");
  if (summary == std::string_view::npos) return;
  std::unordered_map<std::string_view, std::string_view> statuses;
  for (const auto& match : entry.find_all(console.substr(summary))) {
    if (means_crash(match[2])) statuses.emplace(match[1], match[2]);
  }
  for (auto& test : report.cases) {
    const auto status = statuses.find(test.name);
    if (status == statuses.end() || test.failed == 0) continue;
    test.crashed = true;
    test.message = status->second;
  }
}

/// Vitest's reports leave out errors outside the tests, if a test of the same file failed too.
void add_vitest_errors(Report& report, std::string_view console) {
  static const Regex heading(R"(⎯ (?:Failed Suites \d+|Unhandled Errors) ⎯+\s+(.*))");
  if (!report.stray_failures.empty() || !contains(console, "⎯")) return;
  const std::string plain = strip_ansi(console);
  for (const auto& match : heading.find_all(plain))
    report.stray_failures.push_back("an error outside the tests: " + shorten(trim(match[1]), 200));
}

/// Vitest's reports have a failure's stack, and only its console has the diff.
void add_vitest_diffs(Report& report, std::string_view console) {
  static const Regex failure(
      R"((?m)((?:^ FAIL .*\n)+)(?:.+\n)+\n(- Expected.*\n(?:(?:[^ ⎯\n].*|  .*| )?\n)+))");
  static const Regex title(R"( FAIL +(?:\|[^|]+\| +)?(.*))");
  if (!contains(console, "- Expected")) return;
  const std::string plain = strip_ansi(console);
  std::unordered_map<std::string_view, std::string_view> diffs;
  for (const auto& match : failure.find_all(plain)) {
    for (const auto& each : title.find_all(match[1])) diffs.emplace(each[1], trim(match[2]));
  }
  for (auto& test : report.cases) {
    if (const auto diff = diffs.find(test.id); diff != diffs.end() && test.failed > 0) {
      test.detail.insert(std::min(test.detail.find('\n'), test.detail.size()),
                         "\n" + replace_all(printable(shorten(diff->second, 2000)), "\n\n", "\n"));
    }
  }
}

/// With --gtest_repeat, GoogleTest's report holds only the last round.
void add_googletest_rounds(Report& report, std::string_view console) {
  static const Regex failure(R"((?ms)^\[ RUN      \] (\S+)\r?\n(.*?)^\[ +(OK|FAILED|SKIPPED) +\] )");
  const auto last_round = console.rfind("Repeating all tests (iteration ");
  if (last_round == std::string_view::npos) return;
  for (const auto& match : failure.find_all(console.substr(0, last_round))) {
    if (match[3] != "FAILED") continue;
    const auto test = std::ranges::find(report.cases, match[1], &Case::id);
    if (test == report.cases.end()) continue;
    if (test->failed++ == 0) describe_failure(*test, "", match[2]);
    test->repeatable = true;
  }
}

}  // namespace

std::optional<Defect> apply_console(Report& report, std::string_view out, std::string_view err,
                                    bool run_failed) {
  if (run_failed) {
    mark_ctest_crashes(report, out);
    add_googletest_rounds(report, out);
    for (const auto console : {out, err}) {
      add_vitest_errors(report, console);
      add_vitest_diffs(report, console);
    }
  }
  // A report that was converted from Go's output no longer shows that its results were replayed.
  const auto idle = contains(out, "(cached)") ? idle_run(out, "") : std::nullopt;
  return idle && idle->flaw == Flaw::cached ? idle : std::nullopt;
}

std::optional<Defect> idle_run(std::string_view out, std::string_view err) {
  if (out.empty() && err.empty()) return std::nullopt;
  static const Regex cached(R"((?m)^ok\s+\S+\s+\(cached\)(?:\s+coverage.*)?\r?$)");
  static const Regex idle(
      R"((?m)^No tests were found|\b0 tests from 0 test \w+ ran|^No tests ran|\[no test(?:s to run| files)\]|)"
      R"(^Ran 0 tests in|^running 0 tests|\Ag?make: (?:.* is up to date|Nothing to be done for .*)\.\n\z)");
  // One empty program or package among others that ran is no idle run.
  static const Regex busy(
      R"((?m)\b[1-9]\d* tests? from \d+ test \w+ ran|tests failed out of [1-9]|^All tests passed|)"
      R"(^ok\s+\S+\s+[\d.]+s(?:\s+coverage[^\[\n]*)?\r?$|^Ran [1-9]\d* tests? in|^running [1-9])");
  if (cached.found_in(out)) {
    return Defect{Flaw::cached, "Go replayed \"(cached)\" results, so nothing ran: add -count=1"};
  }
  for (const auto text : {out, err}) {
    const auto said = idle.find(text);
    if (said.empty() || busy.found_in(out) || busy.found_in(err)) continue;
    return Defect{Flaw::no_cases, fmt::format("nothing ran: the runner said \"{}\"", trim(said[0]))};
  }
  return std::nullopt;
}

}  // namespace holdfast::testreports
