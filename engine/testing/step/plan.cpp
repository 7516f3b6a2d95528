// Which run to make next.
#include <algorithm>
#include <tuple>

#include "engine/testing/step/assess.hpp"

namespace holdfast::checks::step {
namespace {

constexpr int most_runs_to_reach_the_end = 20;
/// Where a runner is slow to start, all the repeats would cost several times the suite.
constexpr int fewest_repeats = 12;
constexpr Seconds time_for_repeats{4};

report::Verdict verdict_on(const Followed& test, const Assessment& assessment) {
  using enum report::Verdict;
  if (assessment.manner == Manner::passes) return held;
  if (assessment.excuse.holds()) return assessment.excuse.is_unproven ? inconclusive : held;
  const bool stops_the_suite = assessment.manner != Manner::flaky && fails_in_suite(test);
  const report::Blame blame = blame_of(assessment.ground);
  if (stops_the_suite || blame == report::Blame::change || assessment.ground == BlameReason::crashed)
    return broken;
  return blame == report::Blame::base ? held : inconclusive;
}

bool is_worth_making(const TestRuns& runs, const Need& need) {
  const Attempts& so_far = runs.test.at(need.side, need.setting);
  // Such a test has another name in each run.
  const bool is_elusive = need.setting == Setting::suite && so_far.lost >= 3 && so_far.runs() <= 1;
  return !is_elusive &&
         so_far.tries() < std::max({most_runs, runs.spec.retries + 1, runs.spec.suite.new_test_runs});
}

/// A new or edited test gets its extra runs in each setting by turns.
void wish_for_a_repeat(const TestRuns& runs, std::vector<Need>& needs) {
  Seconds spent = -runs.seen.suite_time;
  for (const auto& attempts : runs.test.attempts) spent += attempts.spent;
  const bool are_slow = !runs.spec.has_fixed_repeats && spent >= time_for_repeats;
  if (runs.test.runs(Side::head) > (are_slow ? fewest_repeats : runs.spec.suite.new_test_runs)) return;
  Setting least_tried = runs.can_run(Setting::alone) ? Setting::alone : Setting::suite;
  for (const Setting setting : {Setting::twice, Setting::shuffled}) {
    if (runs.can_run(setting) && runs.head(setting).tries() < runs.head(least_tried).tries())
      least_tried = setting;
  }
  needs.push_back({Purpose::repeat, Side::head, least_tried});
}

}  // namespace

Assessment assess(const Spec& spec, const Observations& seen, const Followed& test) {
  const TestRuns runs{spec, seen, test};
  Assessment found{.followed = &test};
  if (const int failed = test.total(Side::head, &Attempts::failed); failed > 0) {
    const flake::Outcomes outcomes{test.total(Side::head, &Attempts::passed), failed, runs.crashed(),
                                   fails_in_suite(test) ? 1 : 0};
    found.excuse = flake::excuse_for(spec.suite.quarantine, test.name.id, outcomes, seen.head.today);
    classify(runs, found);
    if (found.excuse.holds()) {
      found.needs.assign(found.excuse.is_unproven ? 1 : 0, {Purpose::retry, Side::head, runs.quickest()});
    } else {
      place_blame(runs, found);
      if (found.excuse.refusal == flake::Refusal::never_passes && found.excuse.entry->mute &&
          found.ground == BlameReason::fails_on_base)
        found.excuse.refusal = flake::Refusal::none;
    }
  }
  found.verdict = verdict_on(test, found);
  if (is_repeated(test.edit) && !found.excuse.holds() && found.verdict != report::Verdict::broken)
    wish_for_a_repeat(runs, found.needs);
  std::erase_if(found.needs, [&](const Need& need) { return !is_worth_making(runs, need); });
  std::ranges::stable_sort(found.needs, {}, &Need::purpose);
  return found;
}

std::optional<Job> next_job(const Spec& spec, const Observations& seen, bool fail_fast) {
  std::vector<std::optional<Need>> needs;
  std::optional<std::tuple<Purpose, int, std::size_t>> most_urgent;
  bool is_broken = !seen.head.unaccounted.empty();
  for (const auto& test : seen.followed) {
    const Assessment assessment = assess(spec, seen, test);
    const bool breaks = assessment.verdict == report::Verdict::broken;
    if (breaks && fail_fast && assessment.needs.empty()) return std::nullopt;
    is_broken |= breaks;
    needs.push_back(assessment.needs.empty() ? std::nullopt : std::optional(assessment.needs.front()));
    if (assessment.needs.empty()) continue;
    // The test with the fewest runs goes first, so that a rare flake does not keep the others waiting.
    int runs = 0;
    for (const auto& attempts : test.attempts) runs += attempts.tries();
    const std::tuple urgency(assessment.needs.front().purpose, runs, needs.size() - 1);
    most_urgent = std::min(most_urgent.value_or(urgency), urgency);
  }
  const bool is_retrying = most_urgent && std::get<0>(*most_urgent) == Purpose::retry;
  const bool wants_the_end = !seen.ran_to_the_end && seen.head.runs < most_runs_to_reach_the_end;
  if ((wants_a_pass(spec, seen) || wants_the_end) && !is_broken && !is_retrying) return Job{};
  if (!most_urgent) return std::nullopt;

  const Need need = *needs[std::get<2>(*most_urgent)];
  Job job{need.side, need.setting};
  for (std::size_t test = 0; test < needs.size(); ++test) {
    // A new test that is being repeated stays out of a retry, since it may be what breaks the other.
    if (needs[test] == need || need.setting == Setting::suite) job.tests.push_back(test);
  }
  return job;
}

}  // namespace holdfast::checks::step
