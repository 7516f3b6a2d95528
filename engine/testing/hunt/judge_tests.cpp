#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/testing/hunt/judge.hpp"
#include "engine/testing/run/rules.hpp"

namespace holdfast::checks::flake {
namespace {

/// Tests with a finding of their own. The report's `tests` always holds them all.
constexpr int most_findings = 50;

std::vector<JudgedTest> ranked_tests(const Spec& spec, const Observations& seen) {
  std::vector<JudgedTest> tests;
  tests.reserve(seen.tests.size());
  // Most tests share their counts, and an interval is slow to work out.
  std::map<std::pair<int, int>, stats::Interval> rates{{{0, 0}, {0, 1}}};
  for (const auto& tally : seen.tests) {
    const auto [rate, is_new] = rates.try_emplace({tally.failed, tally.passed});
    if (is_new) rate->second = stats::rate_interval(tally.failed, tally.failed + tally.passed);
    JudgedTest& test = tests.emplace_back(JudgedTest{&tally, rate->second});
    test.excuse =
        excuse_for(spec.quarantine, tally.name.id, {tally.passed, tally.failed, tally.crashed}, seen.today);
    // A shard has only some of the runs. The merge judges the whole.
    if (seen.shard.count > 1 &&
        (test.excuse.refusal == Refusal::never_passes || test.excuse.refusal == Refusal::above_max_rate))
      test.excuse.refusal = Refusal::none;
  }
  std::ranges::sort(tests, {}, [](const JudgedTest& test) {
    const TestTally& tally = *test.tally;
    const double rate =
        test.is_flaky() ? static_cast<double>(tally.failed) / (tally.failed + tally.passed) : 0;
    return std::tuple(tally.failed == 0, -rate, std::string_view(tally.name.id));
  });
  return tests;
}

bool is_excused_by_subtests(const TestTally& parent, const std::vector<JudgedTest>& tests) {
  if (parent.through_subtests < parent.failed) return false;
  const std::string inside = parent.name.id + "/";
  for (const auto& test : tests) {
    if (test.tally->failed == 0) break;
    if (test.tally->name.id.starts_with(inside) && test.tally->through_subtests < test.tally->failed &&
        !test.excuse.holds())
      return false;
  }
  return true;
}

void judge_failures(const Spec& spec, const Observations& seen, Judgement& judged) {
  int blamed = 0;
  int quarantined = 0;
  for (auto& test : judged.tests) {
    if (test.tally->failed == 0) break;
    ++(test.is_flaky() ? judged.flaky : judged.failing);
    test.excused = test.excuse.holds() ||
                   (!spec.quarantine.empty() && is_excused_by_subtests(*test.tally, judged.tests));
    judged.excused += test.excused ? 1 : 0;
    if (test.excuse.holds() && ++quarantined <= most_findings)
      judged.raise(test.excuse.is_unproven && seen.shard.count == 1 ? rules::unproven : rules::quarantined,
                   {{&test}});
    if (test.excused || ++blamed > most_findings) continue;
    if (test.tally->fails_second_run) {
      judged.raise(rules::second_run, {{&test}});
      continue;
    }
    judged.raise(test.is_flaky() ? rules::flaky_test : rules::failing_test, {{&test}});
    if (test.is_flaky()) note_pattern(seen, test.tally->failing, &test, judged);
  }
  if (blamed > most_findings) judged.raise(rules::failing_test, {.count = blamed - most_findings});
}

void judge_presence(const Observations& seen, Judgement& judged) {
  std::map<const report::Rule*, Evidence> found;
  std::map<std::uint64_t, Evidence> by_failing_runs;
  for (const auto& test : judged.tests) {
    const TestTally& tally = *test.tally;
    const auto add = [&](const report::Rule& rule) { found[&rule].tests.push_back(&test); };
    if (test.is_flaky() && tally.failing.count > 1 && tally.failing.count < seen.runs)
      by_failing_runs[tally.failing.fingerprint].tests.push_back(&test);
    if (tally.passed + tally.failed == 0) add(rules::always_skipped);
    if (tally.passed + tally.failed > 0 && tally.skipped > 0) add(rules::sometimes_skipped);
    if (tally.position == 1 && tally.repeated.count > 0) add(rules::hidden_retries);
    if (tally.present == seen.reported) continue;
    const bool is_missing = tally.present_in_green < seen.green && tally.present_in_green + tally.passed > 0;
    add(tally.position > 1 ? rules::hidden_retries : is_missing ? rules::missing_test : rules::cut_short);
  }
  for (const auto* rule : {&rules::missing_test, &rules::cut_short, &rules::hidden_retries,
                           &rules::always_skipped, &rules::sometimes_skipped}) {
    if (found.contains(rule)) judged.raise(*rule, found[rule]);
  }
  for (const auto& [runs, evidence] : by_failing_runs) {
    if (evidence.tests.size() > 1) judged.raise(rules::together, evidence);
  }
}

}  // namespace

void judge_tests(const Spec& spec, const Observations& seen, Judgement& judged) {
  judged.tests = ranked_tests(spec, seen);
  judge_failures(spec, seen, judged);
  judge_presence(seen, judged);
}

}  // namespace holdfast::checks::flake
