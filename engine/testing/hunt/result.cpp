// A Judgement as the report's entry for the check.
#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/stats/rates.hpp"
#include "engine/testing/hunt/check.hpp"
#include "engine/testing/hunt/wording.hpp"
#include "engine/testing/run/tally.hpp"

namespace holdfast::checks::flake {
namespace {

constexpr std::size_t most_rows = 15;

void tabulate_messages(report::CheckResult& result, const Judgement& judged) {
  struct Group {
    int failures = 0;
    std::string message{};
    std::vector<const JudgedTest*> tests{};
  };
  std::map<std::string_view, Group> groups;
  bool tells_more = false;  // than the findings do, with their one message for each test
  for (const auto& test : judged.tests) {
    for (const auto& [signature, failure] : test.tally->failures) {
      Group& group = groups[signature];
      if (group.tests.empty()) group.message = failure.message;
      group.failures += failure.runs.count;
      group.tests.push_back(&test);
      tells_more |= group.tests.size() > 1 || test.tally->failures.size() > 1;
    }
  }
  if (!tells_more) return;
  std::vector<const Group*> largest;
  largest.reserve(groups.size());
  for (const auto& [signature, group] : groups) largest.push_back(&group);
  std::ranges::stable_sort(largest, std::greater{}, &Group::failures);
  report::Table table{.title = "Failures by message", .columns = {"failures", "message", "tests"}};
  if (largest.size() > most_rows)
    table.title += fmt::format(" (the commonest {} of {})", most_rows, largest.size());
  largest.resize(std::min(largest.size(), most_rows));
  for (const auto* group : largest) {
    table.rows.push_back(
        {std::to_string(group->failures), shorten(group->message, 60), ids_in_words(group->tests, 2)});
  }
  result.tables.push_back(std::move(table));
}

std::string summary_of(const Observations& seen, const Judgement& judged) {
  if (seen.runs == 0)
    return judged.result == Stability::no_runs ? "no run falls to this shard" : "no run was made";
  const std::string tests = plural(judged.tests.size(), "test");
  if (judged.flaky + judged.failing > 0) {
    std::vector<std::string> parts;
    if (judged.flaky > 0) parts.push_back(fmt::format("{} flaky", judged.flaky));
    if (judged.failing > 0) parts.push_back(fmt::format("{} always failing", judged.failing));
    return fmt::format("{} of {}, in {}{}", join(parts, " and "), tests,
                       plural(seen.runs + seen.extra_runs, "run"),
                       judged.excused > 0 ? fmt::format("; {} quarantined", judged.excused) : "");
  }
  if (seen.failing.count == seen.runs) return fmt::format("{0} of {0} runs failed", seen.runs);
  if (seen.failing.count > 0) return "failed " + rate_in_words(seen.failing.count, seen.runs);
  if (judged.verdict() > report::Verdict::inconclusive)
    return plural(seen.runs, "run") + ", which cannot count as passes";
  return fmt::format("{}failed 0 of {}: below {} at 95% confidence", judged.tests.empty() ? "" : tests + "; ",
                     seen.runs, percent(stats::rate_upper_bound(0, seen.runs)));
}

std::vector<report::Fact> facts_of(const Spec& spec, const Observations& seen, const Judgement& judged) {
  const bool order_may_matter = seen.shuffled && judged.result == Stability::flaky;
  const std::string_view way_out = spec.common.configured ? " ('shuffle: false' keeps its own order)"
                                                          : " (--no-shuffle keeps its own order)";
  const std::string extra =
      fmt::format("{} for {}", plural(seen.extra_runs, "extra run"), join_some(seen.new_tests, 5));
  return suite_facts(spec, seen,
                     {{"statuses", seen.downloaded ? "" : statuses_in_words(seen)},
                      {"runner", seen.runner + std::string(order_may_matter ? way_out : "")},
                      {"new tests", seen.new_tests.empty() ? "" : extra}});
}

std::string next_step(const Spec& spec, const Observations& seen, const Judgement& judged) {
  if (seen.downloaded || seen.runs == 0) return "";
  const bool is_broken = judged.verdict() == report::Verdict::broken;
  const TestTally* flakiest = judged.flaky > 0 ? judged.tests.front().tally : nullptr;
  const std::string why = why_command(spec, flakiest != nullptr ? flakiest->name.id : "");
  if (is_broken && seen.failing.count == 0 && flakiest != nullptr && flakiest->fails_second_run)
    return "for a command that shows it: " + why;
  if (is_broken && seen.failing.count > 0) {
    const RunSet& failing = flakiest != nullptr ? flakiest->failing : seen.failing;
    const std::string again = command_again(spec, fmt::format("--seed {}", failing.first_seed));
    if (judged.result != Stability::flaky) return spec.common.configured ? "fix it, and run: " + again : "";
    // This hunt has started from the first run's seed already.
    return failing.first == 1 ? "find the cause: " + why : "start from a seed that failed: " + again;
  }
  const bool proves_little = judged.result == Stability::stable_pass && !spec.common.configured &&
                             seen.runs < stats::runs_to_bound(0.05);
  return proves_little ? "to rule out a rarer flake: " + command_again(spec, "--max-rate 5%") : "";
}

}  // namespace

std::vector<report::Fact> suite_facts(const Spec& spec, const Observations& seen,
                                      std::vector<report::Fact> facts) {
  facts.push_back({"stale, not read", join_some(seen.stale_reports, 3)});
  facts.push_back({"logs", spec.keep_logs});
  facts.push_back({"sample logs", spec.keep_samples});
  std::erase_if(facts, [](const report::Fact& fact) { return fact.value.empty(); });
  return facts;
}

report::Test reported_test(const TestTally& tally, int whole_runs) {
  const stats::Interval rate = stats::rate_interval(tally.failed, tally.runs());
  const bool uniform = !tally.is_flaky() && tally.present == whole_runs &&
                       (tally.skipped == 0 || tally.passed + tally.failed == 0);
  return {.id = tally.name.id,
          .result = tally.is_flaky()   ? "FLAKY"
                    : tally.failed > 0 ? "STABLE-FAIL"
                    : tally.passed > 0 ? "STABLE-PASS"
                                       : "SKIPPED",
          .passed = tally.passed,
          .failed = tally.failed,
          .skipped = tally.skipped,
          .rate_low = rate.low,
          .rate_high = rate.high,

          .place = tally.place,
          .message = tally.failed > 0 ? commonest_failure(tally).message : "",
          .history = uniform ? "" : tally.history};
}

report::CheckResult report_on(const Spec& spec, const Observations& seen) {
  if (const auto folded = with_retries_folded(seen)) return report_on(spec, *folded);
  const Judgement judged = judge(spec, seen);
  report::CheckResult result = blank_result(spec.common, "flake");
  for (const auto& finding : judged.findings) result.add(*finding.rule, describe(spec, seen, finding));
  tabulate_messages(result, judged);
  result.facts = facts_of(spec, seen, judged);
  constexpr std::array words{"STABLE-PASS", "STABLE-FAIL", "FLAKY", "INCONCLUSIVE", "UNTRUSTED", "NO-RUNS"};
  result.result = words.at(static_cast<std::size_t>(judged.result));
  result.summary = summary_of(seen, judged);
  result.next = next_step(spec, seen, judged);
  result.runs = seen.runs + seen.extra_runs;
  if (!seen.downloaded) result.seed = seen.seed;
  if (judged.result == Stability::no_runs) result.skip();
  for (const auto& each : judged.tests)
    result.tests.emplace_back(reported_test(*each.tally, seen.reported)).excused = each.excused;
  return result;
}

}  // namespace holdfast::checks::flake
