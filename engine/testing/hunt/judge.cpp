#include "engine/testing/hunt/judge.hpp"

#include <algorithm>
#include <cmath>

#include "engine/base/text.hpp"
#include "engine/stats/rates.hpp"
#include "engine/testing/run/rules.hpp"

namespace holdfast::checks::flake {
namespace {

/// The rate that a clean record must rule out, for a quarantine entry that states none.
constexpr double release_rate = 0.05;
/// Tests with a finding of their own. The report's `tests` always holds them all.
constexpr int most_findings = 50;

Pattern pattern_of(const RunSet& failing, int runs) {
  const int count = failing.count;
  if (count == 0 || count >= runs || failing.last > runs) return Pattern::none;
  if (runs >= 4 && count == 1 && failing.first == 1) return Pattern::first_run;
  if (runs >= 4 && count == runs - 1 && failing.first == 2) return Pattern::after_first_run;
  // Independent failures fall into one given arrangement once in C(runs, count).
  const double arrangements = std::lgamma(runs + 1) - std::lgamma(count + 1) - std::lgamma(runs - count + 1);
  if (count == 1 || arrangements < std::log(200)) return Pattern::none;
  if (failing.last == count) return Pattern::warms_up;
  if (failing.first == runs - count + 1) return Pattern::builds_up;
  const bool alternates =
      (failing.odd == count && count == (runs + 1) / 2) || (failing.odd == 0 && count == runs / 2);
  return alternates ? Pattern::alternates : Pattern::none;
}

/// `failing` is of `test`, or else of the whole run.
void note_pattern(const Observations& seen, const RunSet& failing, const JudgedTest* test,
                  Judgement& judged) {
  const Pattern pattern = pattern_of(failing, seen.runs);
  if (!seen.downloaded && seen.shard.count == 1 && pattern != Pattern::none)
    judged.raise(rules::not_independent,
                 {.tests = std::vector(test != nullptr ? 1 : 0, test), .pattern = pattern});
}

std::vector<JudgedTest> ranked_tests(const Spec& spec, const Observations& seen) {
  std::vector<JudgedTest> tests;
  for (const auto& tally : seen.tests) {
    JudgedTest& test = tests.emplace_back(JudgedTest{&tally});
    test.excuse =
        excuse_for(spec.quarantine, tally.name.id, {tally.passed, tally.failed, tally.crashed}, seen.today);
    // A shard has only some of the runs. The merge judges the whole.
    if (seen.shard.count > 1 &&
        (test.excuse.refusal == Refusal::never_passes || test.excuse.refusal == Refusal::above_max_rate))
      test.excuse.refusal = Refusal::none;
  }
  std::ranges::sort(tests, {}, [](const JudgedTest& test) {
    const TestTally& tally = *test.tally;
    const double rate = tally.is_flaky() ? static_cast<double>(tally.failed) / tally.runs() : 0;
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
    ++(test.tally->is_flaky() ? judged.flaky : judged.failing);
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
    judged.raise(test.tally->is_flaky() ? rules::flaky_test : rules::failing_test, {{&test}});
    if (test.tally->is_flaky()) note_pattern(seen, test.tally->failing, &test, judged);
  }
  if (blamed > most_findings) judged.raise(rules::failing_test, {.count = blamed - most_findings});
}

void judge_presence(const Observations& seen, Judgement& judged) {
  std::map<const report::Rule*, Evidence> found;
  std::map<std::uint64_t, Evidence> by_failing_runs;
  for (const auto& test : judged.tests) {
    const TestTally& tally = *test.tally;
    const auto add = [&](const report::Rule& rule) { found[&rule].tests.push_back(&test); };
    if (tally.is_flaky() && tally.failing.count > 1 && tally.failing.count < seen.runs)
      by_failing_runs[tally.failing.fingerprint].tests.push_back(&test);
    if (tally.runs() == 0) add(rules::always_skipped);
    if (tally.runs() > 0 && tally.skipped > 0) add(rules::sometimes_skipped);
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

void judge_statuses(const Observations& seen, Judgement& judged) {
  const bool by_status = seen.tests.empty() && seen.reported == 0;
  const bool explained = judged.flaky + judged.excused > 0 || !seen.unaccounted.empty();
  if (seen.statuses.size() > 1 && (by_status || !explained)) {
    judged.raise(rules::flaky, {});
    note_pattern(seen, seen.failing, nullptr, judged);
  } else if (by_status && seen.failing.count > 0 && seen.statuses.size() == 1) {
    judged.raise(rules::stable_fail, {.occurrence = &*seen.statuses.begin()});
  }
}

void raise_problems(const Observations& seen, Judgement& judged) {
  for (const auto* rule : {&rules::not_started, &rules::no_report, &rules::bad_report, &rules::incomplete_run,
                           &rules::nothing_ran, &rules::too_few_tests, &rules::new_tests_unknown,
                           &rules::too_few_runs, &rules::second_run_unclear}) {
    for (const auto& problem : seen.problems) {
      if (problem.first.starts_with(std::string(rule->id) + " "))
        judged.raise(*rule, {.occurrence = &problem});
    }
  }
  if (seen.unreported.count > 0 && (!seen.tests.empty() || !seen.runner.empty()))
    judged.raise(seen.tests.empty() ? rules::tests_not_read : rules::no_report, {});
}

void review_entry(const Quarantined& entry, const Observations& seen, Judgement& judged) {
  if (seen.today > entry.until) judged.raise(rules::expired, {.entry = &entry});
  if (seen.shard.count > 1 || seen.runs == 0) return;
  std::optional<int> passes;
  for (const auto& test : seen.tests) {
    if (glob_match(entry.test, test.name.id))
      passes = std::min(passes.value_or(test.passed), test.failed > 0 ? 0 : test.passed);
  }
  if (!passes) return judged.raise(rules::unmatched, {.entry = &entry});
  if (*passes >= std::max(10, stats::runs_to_bound(std::min(entry.max_rate.value_or(release_rate), 0.5))))
    judged.raise(rules::releasable, {.entry = &entry, .count = *passes});
}

Stability stability_of(const Observations& seen, const Judgement& judged) {
  const report::Verdict verdict = judged.verdict();
  if (verdict == report::Verdict::untrusted) return Stability::untrusted;
  if (seen.runs == 0 && verdict == report::Verdict::held) return Stability::no_runs;
  const bool some_runs_only = std::ranges::any_of(
      seen.unaccounted, [&](const auto& failure) { return failure.second.runs.count < seen.runs; });
  if (seen.statuses.size() > 1 || judged.flaky > 0 || some_runs_only) return Stability::flaky;
  if (seen.failing.count > 0)
    return seen.failing.count < seen.runs ? Stability::flaky : Stability::stable_fail;
  return verdict == report::Verdict::inconclusive ? Stability::inconclusive : Stability::stable_pass;
}

}  // namespace

void judge_runs(const Spec& spec, const Observations& seen, Judgement& judged) {
  for (const auto& failure : seen.unaccounted) {
    if (!seen.tests.empty() || seen.reported > 0) judged.raise(rules::unaccounted, {.occurrence = &failure});
  }
  judge_statuses(seen, judged);
  raise_problems(seen, judged);
  for (const auto& entry : spec.quarantine) review_entry(entry, seen, judged);
}

Judgement judge(const Spec& spec, const Observations& seen) {
  Judgement judged;
  judged.tests = ranked_tests(spec, seen);
  judge_failures(spec, seen, judged);
  judge_presence(seen, judged);
  judge_runs(spec, seen, judged);
  if (seen.stopped_early) judged.raise(rules::stopped_early, {});
  const int share = spec.runs < seen.shard.index ? 0 : (spec.runs - seen.shard.index) / seen.shard.count + 1;
  if (seen.runs < share && judged.verdict() <= report::Verdict::inconclusive)
    judged.raise(rules::too_few_runs, {.count = share});
  if (seen.downloaded) judged.raise(rules::one_commit, {});
  judged.result = stability_of(seen, judged);
  return judged;
}

}  // namespace holdfast::checks::flake
