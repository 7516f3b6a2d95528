#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <set>

#include <fmt/format.h>

#include "engine/history/sources.hpp"
#include "engine/report/json.hpp"
#include "engine/report/rules.hpp"

namespace holdfast::history {
namespace {

constexpr double not_measured = std::numeric_limits<double>::quiet_NaN();

double to_five_places(double fraction) { return std::round(fraction * 1e5) / 1e5; }

Numbers numbers_of(const report::CheckResult& check, bool has_base, Lists& lists) {
  std::vector<std::string> names, units, better;
  Numbers numbers;
  for (const auto& number : check.numbers) {
    // The same program has not moved, whatever its one run gave.
    const auto compared =
        number.measured == false
            ? report::Comparison{.base_median = number.median, .low = 0, .high = 0, .pairs = 1}
            : number.comparison;
    names.push_back(number.name);
    units.push_back(number.unit);
    const auto& directed = number.comparison ? number.comparison : number.drift;
    better.emplace_back(!directed ? "" : directed->higher_is_better ? "higher" : "lower");
    numbers.values.push_back(number.median);
    const bool is_paired = has_base && compared && compared->base_median > 0;
    numbers.ratios.push_back(
        is_paired ? to_five_places(1 + (compared->higher_is_better ? -compared->change : compared->change))
                  : not_measured);
    numbers.pairs.push_back(is_paired ? compared->pairs : 0);
    numbers.margins.push_back(is_paired && compared->low && compared->high
                                  ? to_five_places((*compared->high - *compared->low) / 2)
                                  : not_measured);
  }
  if (std::ranges::all_of(numbers.ratios, [](double ratio) { return std::isnan(ratio); }))
    numbers = {.values = std::move(numbers.values)};
  numbers.names = add_list(lists, std::move(names));
  numbers.units = add_list(lists, std::move(units));
  numbers.better = add_list(lists, std::move(better));
  return numbers;
}

/// A large suite is spread over several lists, so that a new test rewrites only one of them.
std::vector<std::string> lists_of(const std::vector<const report::Test*>& tests, Lists& lists) {
  std::vector<std::vector<std::string>> parts(tests.size() > 256 ? 16 : 1);
  for (const auto* test : tests) {
    std::size_t sum = 0;
    for (const char letter : test->id) sum += static_cast<unsigned char>(letter);
    parts[sum % parts.size()].push_back(test->id);
  }
  std::vector<std::string> ids;
  ids.reserve(parts.size());
  for (auto& part : parts) {
    std::ranges::sort(part);
    ids.push_back(add_list(lists, std::move(part)));
  }
  return ids;
}

/// The time of every test would make a run many times as large.
void add_times(std::vector<const report::Test*> ran, const Lists& lists, Tests& tests) {
  constexpr std::size_t most_timed = 50;
  std::ranges::stable_sort(ran, std::greater{},
                           [](const report::Test* test) { return test->duration_ms.value_or(0); });
  std::map<std::string_view, double> times;
  for (const auto* test : ran) {
    const double ms = std::round(test->duration_ms.value_or(0));
    if (ms >= 1 && (times.size() < most_timed || test->failed > 0)) times[test->id] = ms;
  }
  int place = 0;
  for (const auto& list : tests.lists) {
    for (const auto& id : lists.at(list)) {
      if (const auto found = times.find(id); found != times.end()) {
        tests.timed.push_back(place);
        tests.ms.push_back(found->second);
      }
      ++place;
    }
  }
}

std::optional<Tests> tests_of(const report::CheckResult& check, Lists& lists) {
  std::vector<const report::Test*> ran;
  std::map<int, int> tests_by_passes;
  for (const auto& test : check.tests) {
    if (test.passed + test.failed == 0) continue;
    ran.push_back(&test);
    ++tests_by_passes[test.passed];
  }
  if (ran.empty()) return std::nullopt;
  // These both pass and fail, and yet not by chance.
  std::set<std::string_view> steady;
  for (const auto& finding : check.findings) {
    if (finding.is(report::rules::order_dependent_test) || finding.is(report::rules::already_failing) ||
        finding.is(report::rules::second_run_failure))
      steady.insert(finding.subject);
  }
  Tests tests{.lists = lists_of(ran, lists),
              .passes = std::ranges::max_element(tests_by_passes, {}, [](const auto& each) {
                          return each.second;
                        })->first};
  for (const auto* test : ran) {
    if (test->failed == 0 && test->passed == tests.passes) continue;
    const bool is_flaky = test->is_flaky() && !steady.contains(test->id);
    // Outside the test step, each failure would have cost a run of the suite.
    const double wasted = test->retry_ms.value_or(check.duration_ms * test->failed / std::max(check.runs, 1));
    tests.others.push_back(
        {test->id, test->passed, test->failed, is_flaky, test->message, is_flaky ? std::round(wasted) : 0});
  }
  add_times(std::move(ran), lists, tests);
  return tests;
}

}  // namespace

Result<Run> summarise(const report::Report& report, Lists& lists) {
  static const std::set<std::string_view> measuring{"check", "merge", "test", "hunt", "repeat", "compare"};
  if (!measuring.contains(report.command))
    return Failure{fmt::format("a report of `{}` is not about one commit", report.command)};
  if (!report.git || !is_commit_id(report.git->commit.value_or("")))
    return Failure{"it names no commit, since it was not made in a git repository that has one"};
  if (!report.complete) return Failure{"its run was interrupted"};
  if (report.shard && report.shard->count > 1)
    return Failure{"it is one shard's part: add what `holdfast merge` makes of them all"};
  if (report.git->dirty != false && !report.untracked_only)
    return Failure{
        "it was made with uncommitted changes, so it is not about its commit: commit them, and run the "
        "checks again"};
  Run run{.id = short_digest(report::to_json(report)),
          .commit = *report.git->commit,
          .base = report.base == report.git->commit ? "" : report.base.value_or(""),
          .time = report.time,
          .machine = kind_of(report.machine)};
  for (const auto& check : report.checks) {
    if (check.verdict == report::Verdict::untrusted) continue;
    CheckRun kept{.name = check.name,
                  .tests = tests_of(check, lists),
                  .project = stored_project(check.project),
                  .label = check.label};
    if (!check.numbers.empty()) kept.numbers = numbers_of(check, !run.base.empty(), lists);
    if (kept.numbers || kept.tests) run.checks.push_back(std::move(kept));
  }
  return run;
}

}  // namespace holdfast::history
