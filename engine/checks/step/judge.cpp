#include "engine/checks/step/judge.hpp"

#include <set>

#include "engine/checks/flake/rules.hpp"
#include "engine/checks/step/rules.hpp"

namespace holdfast::checks::step {
namespace {

using report::Verdict;

/// Tests with a finding of their own. The report's `tests` always holds them all.
constexpr std::size_t most_findings = 50;

const report::Rule& rule_for(const JudgedTest& test) {
  const Assessment& found = test.assessment;
  if (found.excuse.holds())
    return test.verdict == Verdict::held ? flake::rules::quarantined : flake::rules::unproven;
  if (test.verdict != Verdict::broken)
    return test.verdict == Verdict::held ? rules::known_flake : rules::unexplained;
  if (found.manner == Manner::flaky) return flake::rules::flaky_test;
  if (found.ground == Ground::fails_on_base) return rules::already_failing;
  if (found.manner == Manner::always) return flake::rules::failing_test;
  return found.setting == Setting::twice ? flake::rules::second_run : rules::order_dependent;
}

void judge_followed_tests(const Spec& spec, const Observations& seen, Judgement& judged) {
  judged.tests.reserve(seen.followed.size());
  for (const auto& test : seen.followed) {
    const Assessment assessment = assess(spec, seen, test);
    judged.tests.push_back({&test, assessment, verdict_on(test, assessment)});
  }
  std::ranges::stable_sort(judged.tests, std::greater{}, [](const JudgedTest& test) {
    return std::pair(test.verdict, blame_of(test.assessment.ground) == report::Blame::change);
  });
  Evidence short_of_runs;
  for (const auto& test : judged.tests) {
    const auto& need = test.assessment.need;
    if (test.assessment.manner != Manner::passes) {
      if (judged.findings.size() < most_findings) judged.raise(rule_for(test), {.test = &test});
    } else if (need && seen.out_of_budget) {
      short_of_runs.ids.push_back(test.followed->name.id);
    }
  }
  if (!short_of_runs.ids.empty()) judged.raise(rules::too_few_repeats, std::move(short_of_runs));
}

}  // namespace

Judgement judge(const Spec& spec, const Observations& seen) {
  Judgement judged;
  judge_followed_tests(spec, seen, judged);
  std::set<std::string_view> followed;
  for (const auto& test : seen.followed) followed.insert(test.name.id);
  Evidence failed_later;
  for (const auto& test : seen.head.tests) {
    judged.runs.flaky += test.failed > 0 ? 1 : 0;
    if (test.failed > test.through_subtests && test.passed > 0 && !followed.contains(test.name.id))
      failed_later.ids.push_back(test.name.id);
  }
  flake::judge_runs(spec.suite, seen.head, judged.runs);
  if (!failed_later.ids.empty()) judged.raise(rules::failed_later, std::move(failed_later));
  if (!seen.ran_to_the_end && std::max(judged.verdict(), judged.runs.verdict()) <= Verdict::inconclusive)
    judged.raise(rules::unfinished, {});
  const auto is_unexplained = [&](const JudgedTest& test) {
    return !spec.passes_unexplained && fails_in_suite(*test.followed) &&
           &rule_for(test) == &rules::unexplained;
  };
  judged.is_balanced = seen.ran_to_the_end && std::ranges::none_of(judged.tests, is_unexplained);
  if (!seen.cure.empty()) {
    judged.raise(seen.shares_environment ? side_rules::shared_environment : side_rules::same_file, {});
  } else if (seen.knows_change && !seen.base_problem.empty()) {
    judged.raise(rules::base_unusable, {});
  }
  if (!seen.knows_change && seen.in_ci && spec.suite.new_test_runs > 0)
    judged.raise(rules::change_unknown, {});
  if (!seen.untraced.empty() && seen.head.shard.count == 1)
    judged.raise(rules::untraced, {.ids = seen.untraced});
  return judged;
}

}  // namespace holdfast::checks::step
