#include "engine/testing/hunt/judge.hpp"

#include <algorithm>
#include <cmath>

#include "engine/base/text.hpp"
#include "engine/testing/run/rules.hpp"

namespace holdfast::checks::flake {
namespace {

/// The rate that a clean record must rule out, for a quarantine entry that states none.
constexpr double release_rate = 0.05;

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

void note_pattern(const Observations& seen, const RunSet& failing, const JudgedTest* test,
                  Judgement& judged) {
  const Pattern pattern = pattern_of(failing, seen.runs);
  if (!seen.downloaded && seen.shard.count == 1 && pattern != Pattern::none)
    judged.raise(rules::not_independent,
                 {.tests = std::vector(test != nullptr ? 1 : 0, test), .pattern = pattern});
}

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
  judge_tests(spec, seen, judged);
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
