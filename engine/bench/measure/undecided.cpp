#include "engine/bench/measure/undecided.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace holdfast::checks::bench {
namespace {

bool varies(const Spec& spec, const Target& target) {
  const auto differs = [&](const std::vector<double>& values) {
    const auto end = values.begin() + std::min<std::ptrdiff_t>(spec.runs, std::ssize(values));
    return std::adjacent_find(values.begin(), end, std::not_equal_to()) != end;
  };
  const Series& series = *target.series;
  const bool is_timed =
      !series.cpu_times.empty() || (!series.first.benchmark.empty() && target.paired->step > 0);
  return is_timed || target.paired->always_tested || differs(series.values) || differs(target.base->values);
}

/// Whether at least this many pairs leave the threshold possible, and rule out `times` it and anything grave.
bool is_near(const Target& target, const PairedTest& paired_test, int pairs,
             std::optional<double> times = {}) {
  if (std::ssize(target.paired->head) < pairs || paired_test.decide(*target.paired).by_outliers) return false;
  const auto comparison = paired_test.comparison(*target.paired);
  const double high = comparison.high.value_or(HUGE_VAL);
  return comparison.low <= comparison.threshold &&
         high < bound_to_rule_out(*target.hold, comparison.threshold) &&
         (!times || high < *times * comparison.threshold);
}

bool is_close_call(const Target& target, const PairedTest& paired_test) {
  constexpr int some_pairs = 20, many_pairs = 100;
  return is_near(target, paired_test, some_pairs, 2) || is_near(target, paired_test, many_pairs);
}

Seconds cost_of(const BenchmarkRuns& benchmark) {
  Seconds cost{};
  for (const Pair& pair : benchmark.pairs)
    cost += (pair.head.wall + pair.base.wall) / (pair.method.placement == Placement::together ? 2 : 1);
  return cost;
}

bool is_far_dearer(const Observations& seen, std::size_t index) {
  constexpr Seconds least{15};
  constexpr double times_the_mean = 15;
  // The first is the whole run.
  const auto others = std::ssize(seen.benchmarks) - 2;
  const Seconds own = cost_of(seen.benchmarks[index]);
  if (others < 1 || own < least) return false;
  Seconds all{};
  for (const auto& benchmark : seen.benchmarks) all += cost_of(benchmark);
  return own > times_the_mean * (all - own) / others;
}

bool is_straggler(const Observations& seen, const Target& target, const PairedTest& paired_test) {
  if (!seen.schedule || !is_far_dearer(seen, target.series->benchmark) ||
      !is_near(target, paired_test, pairs_of_a_clear_case, 2))
    return false;
  const auto comparison = paired_test.comparison(*target.paired);
  return comparison.change < comparison.threshold;
}

}  // namespace

Assessment assess(const Spec& spec, const Observations& seen) {
  const Judgement found = find_targets(spec, seen);
  const auto& targets = found.targets;
  Assessment assessment{.is_blocked = found.verdict() >= report::Verdict::untrusted};
  if (assessment.is_blocked) return assessment;

  const PairedTest paired_test = paired_test_of(spec, seen, targets);
  std::map<std::size_t, std::vector<const Target*>> in_pilot;
  std::map<std::size_t, Undecided> undecided;
  for (const auto& target : targets) {
    const std::size_t index = target.series->benchmark;
    if (!is_ours(seen, *target.series)) continue;
    const bool is_compared = target.paired && !is_identical(seen, *target.series);
    if (is_compared && !seen.benchmarks.empty() && seen.benchmarks[index].stages.empty()) {
      in_pilot[index].push_back(&target);
      assessment.is_noisy |= varies(spec, target);
      continue;
    }
    Step step;
    bool straggles = false;
    const Decision decision = is_compared ? paired_test.decide(*target.paired) : Decision{};
    if (is_compared) {
      if (!paired_test.is_exact(*target.paired)) step = step_after(spec, seen, target, decision);
      straggles = step.need == Need::pairs && is_straggler(seen, target, paired_test);
      // It may be left undecided, so it must pass the guards that a verdict would.
      if (const Step guard = straggles ? step_after(spec, seen, target, {Conclusion::held}) : Step{};
          guard.need != Need::nothing)
        step = guard;
      assessment.seems_regressed |= decision.conclusion == Conclusion::broken;
      assessment.has_regression |= decision.conclusion == Conclusion::broken && step.need == Need::nothing;
      assessment.is_noisy |= step.need != Need::nothing && varies(spec, target);
    }
    const bool lacks_runs = is_compared
                                ? std::ssize(target.paired->head) < spec.runs
                                : target.hold->has_limit() && std::ssize(target.series->values) < spec.runs;
    if (step.need == Need::nothing && (lacks_runs || has_open_limit(spec, target)))
      step = {Need::pairs, seen.benchmarks.empty() || seen.benchmarks[index].stages.empty()
                               ? Method{}
                               : seen.benchmarks[index].stages.back()};
    if (step.need == Need::nothing) continue;
    Undecided& doubt =
        undecided
            .try_emplace(index, Undecided{.benchmark = index, .is_close_call = true, .is_straggler = true})
            .first->second;
    if (step.need > doubt.step.need) doubt.step = step;
    doubt.is_close_call &= is_compared && step.need == Need::pairs && is_close_call(target, paired_test);
    doubt.is_straggler &= straggles && step.need == Need::pairs && !lacks_runs;
    if (!is_compared || step.need != Need::pairs) continue;
    doubt.pairs = std::max(doubt.pairs, static_cast<int>(target.paired->head.size()));
    doubt.lacking = std::max(doubt.lacking, decision.lacking);
    doubt.leans_worse |= lead_of_worse(*target.paired) > 0;
  }
  for (const auto& [index, group] : in_pilot)
    undecided[index] = {
        .benchmark = index, .step = pilot_step(spec, seen, group), .iteration = iteration_time(group)};
  for (const auto& [index, doubt] : undecided) assessment.undecided.push_back(doubt);
  return assessment;
}

}  // namespace holdfast::checks::bench
