#include "engine/checks/step/plan.hpp"

#include <algorithm>
#include <tuple>

namespace holdfast::checks::step {
namespace {

constexpr int most_runs_to_reach_the_end = 20;

}  // namespace

std::optional<Job> next_job(const Spec& spec, const Observations& seen, bool fail_fast) {
  std::vector<std::optional<Need>> needs;
  std::optional<std::tuple<Need::Purpose, int, std::size_t>> most_urgent;
  bool is_broken = !seen.head.unaccounted.empty();
  for (const auto& test : seen.followed) {
    const Assessment assessment = assess(spec, seen, test);
    const bool breaks = verdict_on(test, assessment) == report::Verdict::broken;
    if (breaks && fail_fast && !assessment.need) return std::nullopt;
    is_broken |= breaks;
    needs.push_back(assessment.need);
    if (!assessment.need) continue;
    // The test with the fewest runs goes first, so that a rare flake does not keep the others waiting.
    int runs = 0;
    for (const auto& attempts : test.attempts) runs += attempts.tries();
    const std::tuple urgency(assessment.need->purpose, runs, needs.size() - 1);
    most_urgent = std::min(most_urgent.value_or(urgency), urgency);
  }
  const bool is_retrying = most_urgent && std::get<0>(*most_urgent) == Need::Purpose::retry;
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
