// A Judgement as the report's entry for the check.
#include <array>
#include <cmath>
#include <unordered_map>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/testing/hunt/wording.hpp"
#include "engine/testing/run/rules.hpp"
#include "engine/testing/step/check.hpp"
#include "engine/testing/step/judge.hpp"
#include "engine/testing/step/rules.hpp"

namespace holdfast::checks::step {
namespace {

using report::Blame;
using report::Verdict;

void give_standing(report::Test& test, const Assessment& judged) {
  const bool is_quarantined = judged.excuse.holds();
  test.verdict = judged.verdict;
  const Attempts& in_suite = judged.followed->at(Side::head, Setting::suite);
  Seconds spent = -in_suite.spent / std::max(in_suite.tries(), 1);
  for (const auto& attempts : judged.followed->attempts) spent += attempts.spent;
  test.retry_ms = std::round(1000 * spent.count());
  test.excused = judged.verdict == Verdict::held || is_quarantined;
  if (!is_quarantined) test.blame = blame_of(judged.ground);
}

void add_tests(report::CheckResult& result, const Observations& seen, const Judgement& judged) {
  std::unordered_map<std::string_view, const Assessment*> failed;
  for (const auto& test : judged.tests) {
    if (test.manner != Manner::passes) failed.emplace(test.followed->name.id, &test);
  }
  std::unordered_map<std::string_view, const ChangedTest*> changed;
  for (const auto& test : seen.changed) changed.emplace(test.id, &test);
  for (const auto& tally : seen.head.tests) {
    report::Test& test = result.tests.emplace_back(flake::reported_test(tally, tally.present));
    if (seen.head.extra_runs > 0 || seen.head.runs > 1) test.history = tally.history;
    if (const auto time = seen.seconds.find(test.id); time != seen.seconds.end())
      test.duration_ms = std::round(1000 * time->second);
    if (const auto found = changed.find(test.id); found != changed.end()) test.change = found->second->change;
    if (tally.failed == 0) continue;
    // A test that failed only through its subtests stands as the gravest of them does.
    const auto is_inside = [&](const Assessment& each) {
      return each.manner != Manner::passes && each.followed->name.id.starts_with(test.id + "/");
    };
    if (const auto own = failed.find(test.id); own != failed.end()) {
      give_standing(test, *own->second);
    } else if (const auto inner = std::ranges::find_if(judged.tests, is_inside);
               inner != judged.tests.end()) {
      give_standing(test, *inner);
    } else {
      test.blame = Blame::unknown;
      test.verdict = tally.passed > 0 ? Verdict::inconclusive : Verdict::broken;
    }
  }
  for (const auto& test : seen.changed) {
    if (test.change == report::TestChange::removed)
      result.tests.push_back({.id = test.id, .result = "SKIPPED", .rate_high = 1, .change = test.change});
  }
  std::ranges::stable_sort(result.tests, std::greater{}, &report::Test::verdict);
}

/// "2 broken by this change", "1 known flake", and so on.
std::vector<std::string> failures_in_words(const Judgement& judged) {
  std::vector<std::pair<std::string, int>> counts;
  for (const auto& test : judged.tests) {
    if (test.manner == Manner::passes) continue;
    const Blame blame = blame_of(test.ground);
    const char* words = test.excuse.holds()      ? "quarantined"
                        : blame == Blame::change ? "broken by this change"
                        : test.verdict == Verdict::broken
                            ? (blame == Blame::base ? "failing on the base too" : "failing")
                        : blame == Blame::base ? "flaky on the base too"
                                               : "flaky, for a reason not known";
    auto known = std::ranges::find(counts, words, &std::pair<std::string, int>::first);
    ++(known != counts.end() ? *known : counts.emplace_back(words, 0)).second;
  }
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [words, count] : counts) parts.push_back(fmt::format("{} {}", count, words));
  return parts;
}

std::string summary_of(const report::CheckResult& result, const Observations& seen, const Judgement& judged) {
  if (seen.head.runs == 0)
    return result.verdict == Verdict::skipped ? "no test falls to this shard" : "no run was made";
  const auto ran =
      std::ranges::count_if(result.tests, [](const auto& test) { return test.passed + test.failed > 0; });
  std::vector<std::string> parts = failures_in_words(judged);
  const bool all_passed = parts.empty();
  if (!seen.head.unaccounted.empty()) parts.emplace_back("a failure outside the tests");
  const auto dropped = std::ranges::count_if(seen.changed, &ChangedTest::is_dropped);
  const std::string less = dropped == 0 ? "" : fmt::format("; {} removed or switched off", dropped);
  if (ran == 0 && result.verdict == Verdict::broken)
    return "the command failed (" + flake::statuses_in_words(seen.head) + ")";
  if (result.verdict == Verdict::untrusted && all_passed) return "the run cannot count as a pass";
  if (ran == 0)
    return seen.head.reported > 0 ? "no test falls to this shard"
                                  : "the command passed, and reported no tests";
  if (!parts.empty()) return fmt::format("{}: {}{}", plural(ran, "test"), join(parts, "; "), less);
  const auto repeated =
      std::ranges::count_if(seen.followed, [](const Followed& test) { return test.runs(Side::head) > 1; });
  return plural(ran, "test") + " passed" +
         (repeated == 0 ? "" : fmt::format("; {} new or edited, and repeated", repeated)) + less;
}

std::string result_word(const report::CheckResult& result) {
  const bool has_failure =
      std::ranges::any_of(result.tests, [](const auto& test) { return test.failed > 0; });
  return std::array{"NO-RUNS", has_failure ? "EXCUSED" : "PASSED", "INCONCLUSIVE", "UNTRUSTED", "FAILED"}.at(
      static_cast<std::size_t>(result.verdict));
}

std::vector<report::Fact> facts_of(const report::CheckResult& result, const Spec& spec,
                                   const Observations& seen) {
  std::string runs = fmt::format("{} of the suite", seen.head.runs);
  if (seen.head.extra_runs > 0) runs += fmt::format(", {} of some tests", seen.head.extra_runs);
  if (seen.base_runs > 0) runs += fmt::format(", {} on the base", seen.base_runs);
  std::vector<std::string> ids;
  for (const auto& test : seen.followed) {
    if (is_repeated(test.edit)) ids.push_back(test.name.id);
  }
  const std::string edited = seen.knows_change || seen.head.tests.empty()
                                 ? join_some(ids, 3)
                                 : "not looked for, because " + with_log(seen.base_problem).message;
  return flake::suite_facts(
      spec.suite, seen.head,
      {{"runner", seen.head.runner}, {"runs", result.runs > 1 ? runs : ""}, {"new or edited", edited}});
}

std::string command_again(const Spec& spec) {
  const CheckConfig& common = spec.suite.common;
  if (common.configured) return holdfast_command(common, "check");
  const std::string setup = common.setup.empty() ? "" : "--setup " + shell_quote(common.setup.back()) + " ";
  return "holdfast test " + setup + flake::subject_options(spec.suite);
}

std::string next_step(const report::CheckResult& result, const Spec& spec, const Observations& seen) {
  if (result.verdict == Verdict::held && seen.head.unreported.count > 0)
    return fmt::format(
        "for retries and blame, name the test runner with {}, or write JUnit XML to $HOLDFAST_REPORT",
        spelled_key(spec.suite.common, "runner"));
  const auto is_error = [](const report::Finding& finding) { return finding.level == report::Level::error; };
  const auto first = std::ranges::find_if(result.findings, is_error);
  if (first != result.findings.end() && first->rule == rules::protected_tests.id) return first->next;
  if (result.verdict == Verdict::broken) return "fix it, and run: " + command_again(spec);
  if (!seen.cure.empty()) return seen.cure;
  for (const auto& finding : result.findings) {
    if (result.verdict > Verdict::held && !finding.next.empty()) return finding.next;
  }
  return "";
}

}  // namespace

report::CheckResult report_on(const Spec& spec, const Observations& seen) {
  const Judgement judged = judge(spec, seen);
  report::CheckResult result = blank_result(spec.suite.common, "test");
  for (const auto& finding : judged.runs.findings) {
    report::Finding& added = result.add(*finding.rule, flake::describe(spec.suite, seen.head, finding));
    if (finding.rule == &flake::rules::unaccounted) added.next.clear();
  }
  for (const auto& finding : judged.findings) result.add(*finding.rule, describe(spec, seen, finding));
  if (seen.head.runs == 0) result.skip();
  result.strict |= result.verdict == Verdict::inconclusive && !judged.is_balanced;
  add_tests(result, seen, judged);
  result.runs = seen.head.runs + seen.head.extra_runs + seen.base_runs;
  result.seed = seen.head.seed;
  result.facts = facts_of(result, spec, seen);
  result.result = result_word(result);
  result.summary = summary_of(result, seen, judged);
  result.next = next_step(result, spec, seen);
  return result;
}

}  // namespace holdfast::checks::step
