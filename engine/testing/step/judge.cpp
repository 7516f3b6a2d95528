#include "engine/testing/step/judge.hpp"

#include <set>

#include "engine/report/rules.hpp"
#include "engine/testing/reports/messages.hpp"
#include "engine/testing/run/rules.hpp"
#include "engine/testing/step/rules.hpp"

namespace holdfast::checks::step {
namespace {

using report::Verdict;

/// Tests with a finding of their own. The report's `tests` always holds them all.
constexpr std::size_t most_findings = 50;

const report::Rule& rule_for(const Assessment& test) {
  if (test.excuse.holds())
    return test.verdict == Verdict::held ? flake::rules::quarantined : flake::rules::unproven;
  if (test.verdict != Verdict::broken)
    return test.verdict == Verdict::held ? rules::known_flake : rules::unexplained;
  if (test.manner == Manner::flaky) return flake::rules::flaky_test;
  if (test.ground == BlameReason::fails_on_base) return rules::already_failing;
  if (test.manner == Manner::always) return flake::rules::failing_test;
  return test.setting == Setting::twice ? flake::rules::second_run : rules::order_dependent;
}

const flake::Occurrence* first_failure(const Assessment& test) {
  const auto& failures = test.followed->at(Side::head, Setting::suite).failures;
  return failures.empty() ? nullptr : &failures.begin()->second;
}

/// The cases of one function, or tests that one line of shared code fails with the same words.
bool have_one_fault(const Assessment& one, const Assessment& other) {
  const auto *ours = first_failure(one), *theirs = first_failure(other);
  if (ours == nullptr || theirs == nullptr || one.manner == Manner::ordered ||
      &rule_for(one) != &rule_for(other) || one.ground != other.ground ||
      one.excuse.entry != other.excuse.entry)
    return false;
  if (function_of(one.followed->name.id) == function_of(other.followed->name.id))
    return testreports::signature(ours->message) == testreports::signature(theirs->message);
  if (one.manner != Manner::always || ours->message != theirs->message) return false;
  const auto here = testreports::mentioned_places(ours->detail),
             there = testreports::mentioned_places(theirs->detail);
  return !here.empty() && std::ranges::find_first_of(here, there) != here.end();
}

void judge_dropped_tests(const Spec& spec, const Observations& seen, Judgement& judged) {
  Evidence dropped, unaccepted;
  for (const auto& test : seen.changed) {
    if (test.is_dropped())
      (spec.protects_tests && test.accepted_for.empty() ? unaccepted : dropped).dropped.push_back(&test);
  }
  if (!unaccepted.dropped.empty()) judged.raise(rules::protected_tests, std::move(unaccepted));
  if (!dropped.dropped.empty()) judged.raise(report::rules::tests_dropped, std::move(dropped));
  if (spec.protects_tests && !seen.knows_dropped && seen.head.runs > 0)
    judged.raise(rules::protection_unknown, {});
}

void judge_followed_tests(const Spec& spec, const Observations& seen, Judgement& judged) {
  for (const auto& test : seen.followed) judged.tests.push_back(assess(spec, seen, test));
  std::ranges::stable_sort(judged.tests, std::greater{}, [](const Assessment& test) {
    return std::pair(test.verdict, blame_of(test.ground) == report::Blame::change);
  });
  Evidence short_of_runs;
  for (const auto& test : judged.tests) {
    if (test.manner != Manner::passes) {
      const auto same = std::ranges::find_if(
          judged.findings, [&](const auto& finding) { return have_one_fault(*finding.evidence.test, test); });
      if (same != judged.findings.end()) {
        same->evidence.ids.push_back(test.followed->name.id);
      } else if (judged.findings.size() < most_findings) {
        judged.raise(rule_for(test), {.test = &test});
      }
    } else if (!test.needs.empty() && seen.out_of_budget) {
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
  const auto is_unexplained = [&](const Assessment& test) {
    return !spec.passes_unexplained && !seen.was_green && fails_in_suite(*test.followed) &&
           &rule_for(test) == &rules::unexplained;
  };
  judged.is_balanced = seen.ran_to_the_end && std::ranges::none_of(judged.tests, is_unexplained);
  judge_dropped_tests(spec, seen, judged);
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
