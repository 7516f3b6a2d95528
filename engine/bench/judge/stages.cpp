#include "engine/bench/judge/stages.hpp"

#include <algorithm>
#include <cmath>

namespace holdfast::checks::bench {
namespace {

// Controls show that a stage's pairs stand for the benchmark as it runs alone. A verdict needs them to lean
// its way, which can only make it rarer than the test's error allows.
constexpr int lead_to_hold = 1;
constexpr int lead_to_break = 3;
constexpr int controls_to_break = 5;
/// Runs alone are noisy, and a stage of them is dear, so chance must seldom start one.
constexpr int lead_to_overrule = 8;
constexpr std::size_t most_controls = 60;
/// Long enough that what a run pays once does not look like a slowdown.
constexpr Seconds longer_run{0.1};

const BenchmarkRuns& benchmark_of(const Observations& seen, const Series& series) {
  static const BenchmarkRuns unrecorded{.stages = {{}}};
  return seen.benchmarks.empty() ? unrecorded : seen.benchmarks[series.benchmark];
}

Pair pair_of(const BenchmarkRuns& benchmark, std::size_t run) {
  return run < benchmark.pairs.size() ? benchmark.pairs[run] : Pair{.stage = 1};
}

bool never_waited(const Usage& usage) {
  return was_only_queued(usage) || usage.cpu > 0.97 * (usage.wall - usage.queued);
}

PairedValues pairs_where(const Observations& seen, const Target& target, const auto& counts) {
  const BenchmarkRuns& benchmark = benchmark_of(seen, *target.series);
  PairedValues paired = *target.paired;
  paired.head.clear();
  paired.base.clear();
  const bool goes_by_cpu = target.method.placement == Placement::together && has_cpu_times(target);
  for (std::size_t run = 0; run < std::min(target.series->values.size(), target.base->values.size()); ++run) {
    const Pair pair = pair_of(benchmark, run);
    if (!counts(pair)) continue;
    // CPU time also stands in for a control that a neighbour held up.
    const bool was_held_up = (was_only_queued(pair.head) || was_only_queued(pair.base)) &&
                             never_waited(pair.head) && never_waited(pair.base);
    const bool by_cpu = goes_by_cpu && (pair.method.placement == Placement::together || was_held_up);
    const auto values = by_cpu ? &Series::cpu_times : &Series::values;
    paired.head.push_back((target.series->*values)[run]);
    paired.base.push_back((target.base->*values)[run] * target.base_scale);
  }
  return paired;
}

PairedValues runs_alone(const Observations& seen, const Target& target) {
  return pairs_where(seen, target, [&](const Pair& pair) {
    return pair.stage == 0 && pair.method.placement == Placement::alone &&
           pair.method.length >= target.method.length;
  });
}

/// The factor by which the stage's runs lie outside the range of those alone, as with a cache that two copies
/// no longer fit, or a lock that one of them spins on. Only the stage's first pairs tell: later ones share
/// their process with fewer benchmarks, and a JIT then makes other code.
double distortion_of(const PairedValues& paired, const PairedValues& alone) {
  double factor = 1;
  if (paired.head.size() < pilot_pairs || alone.head.empty()) return factor;
  for (const auto side : {&PairedValues::head, &PairedValues::base}) {
    const auto [least, most] = std::ranges::minmax(alone.*side);
    std::vector<double> first = paired.*side;
    first.resize(std::min<std::size_t>(first.size(), fewest_pairs_to_hold));
    const double median = stats::median(first);
    if (least > 0) factor = std::max({factor, median / most, least / median});
  }
  return factor;
}

/// Sharing a CPU that changes a number by half has changed what is measured.
Step if_distorted(const Observations& seen, const Target& target) {
  constexpr double tolerated = 1.5;
  const auto& [placement, length, relinked] = target.method;
  const PairedValues alone = runs_alone(seen, target);
  const double distortion = distortion_of(*target.paired, alone);
  if (distortion <= tolerated) return {};
  if (distortion < reach_of_noise && std::ssize(alone.head) < pairs_in_doubt)
    return {Need::control, {Placement::alone, length, relinked}};
  // A CPU of its own is often enough, and leaves the others in use.
  return {Need::new_stage,
          {placement == Placement::together ? Placement::pinned : Placement::alone, length, relinked}};
}

/// Whether a run of head alone took far longer than its CPU time.
bool has_stalled(const BenchmarkRuns& benchmark, const Target& target) {
  constexpr double stalled = 1.2;
  for (std::size_t run = 0; run < target.series->values.size(); ++run) {
    const double ratio = target.series->values[run] / target.series->cpu_times[run];
    if (pair_of(benchmark, run).method.placement == Placement::alone &&
        (target.paired->higher_is_better ? 1 / ratio : ratio) > stalled)
      return true;
  }
  return false;
}

/// A layout that cancels a slowdown makes no suspect. Where another benchmark has had layouts linked, a few
/// pairs in those can show it.
Step in_other_layouts(const Observations& seen, const Target& target) {
  constexpr int fewest = 2, most = 10;
  const Method relinked{target.method.placement, target.method.length, true};
  if (target.method.relinked || benchmark_of(seen, *target.series).layouts != Layouts::ready) return {};
  const PairedValues controls =
      pairs_where(seen, target, [&](const Pair& pair) { return pair.stage == 0 && pair.method == relinked; });
  const int made = static_cast<int>(controls.head.size());
  if (made < fewest) return {Need::control, relinked, fewest - made};
  const double worse = lead_across_pairs(controls);
  if (-worse >= lead_to_hold) return {};
  return {worse >= lead_to_break || made >= most ? Need::new_stage : Need::control, relinked};
}

/// Each side's layouts are a sample, and enough pairs would show any difference between the two samples. So
/// no sample serves a suspect for more than half of its pairs, once each layout has had a few.
bool has_used_up_layouts(const BenchmarkRuns& benchmark, const PairedValues& paired) {
  constexpr std::size_t pairs_in_a_layout = 4;
  if (!benchmark.drawn_after) return false;
  const std::size_t before = *benchmark.drawn_after;
  const std::size_t few = pairs_in_a_layout * static_cast<std::size_t>(benchmark.layout_count);
  return benchmark.pairs.size() - before >= std::max(before, few) && lead_of_suspects(paired) > 0;
}

Step after_holding(const Observations& seen, const Target& target) {
  if (const Step step = in_other_layouts(seen, target); step.need != Need::nothing) return step;
  const Method alone{Placement::alone, target.method.length, target.method.relinked};
  if (target.method == alone) return {};
  const PairedValues controls = runs_alone(seen, target);
  const double worse = lead_across_pairs(controls);
  // On a virtual machine, a neighbour can nearly double one run's CPU time. If head does that to itself, the
  // stage has seen it.
  const bool only_computed =
      has_cpu_times(target) && !has_stalled(benchmark_of(seen, *target.series), target);
  const int outliers = lead_of_outliers(controls, only_computed);
  if (controls.head.size() >= pilot_pairs && -worse >= lead_to_hold && outliers == 0) return {};
  const bool is_overruled =
      std::max<double>(worse, outliers) >= lead_to_overrule || controls.head.size() >= most_controls;
  return {is_overruled ? Need::new_stage : Need::control, alone};
}

/// Sharing a CPU could invent a slowdown, and so could short runs. Each has controls that differ from the
/// stage in that alone, since pairs that are both long and alone cost the most and are the noisiest.
Step after_breaking(const Observations& seen, const Target& target, bool by_outliers) {
  const Method& method = target.method;
  const Method alone{Placement::alone, method.length, method.relinked};
  const Method longer{method.placement, std::max(method.length, longer_run), method.relinked};
  if (by_outliers) return method == alone ? Step{} : Step{Need::new_stage, alone};
  for (const Method& truer : {alone, longer}) {
    if (truer == method) continue;
    const PairedValues controls =
        pairs_where(seen, target, [&](const Pair& pair) { return pair.stage == 0 && pair.method == truer; });
    const double worse = lead_across_pairs(controls);
    const int lacking = std::max(controls_to_break - static_cast<int>(controls.head.size()),
                                 static_cast<int>(std::ceil(lead_to_break - worse)));
    if (lacking <= 0) continue;
    if (-worse >= lead_to_overrule || controls.head.size() >= most_controls) return {Need::new_stage, truer};
    return {Need::control, truer, std::min(lacking, static_cast<int>(std::ceil(lead_to_overrule + worse)))};
  }
  return {};
}

}  // namespace

bool was_only_queued(const Usage& usage) {
  constexpr double unexplained = 0.01;
  return usage.queued > usage.wall * unexplained &&
         usage.wall - usage.queued - usage.cpu < usage.wall * unexplained;
}

bool has_cpu_times(const Target& target) {
  return target.series->cpu_times.size() == target.series->values.size() &&
         target.base->cpu_times.size() == target.base->values.size();
}

void fill_pairs(const Spec& spec, const Observations& seen, Target& target) {
  const BenchmarkRuns& benchmark = benchmark_of(seen, *target.series);
  const std::size_t stage = benchmark.stages.size();
  if (stage > 0) target.method = benchmark.stages.back();
  target.paired->stage = seen.schedule || spec.pairing ? std::max<std::size_t>(stage, 1) : 0;
  target.paired->may_relink = benchmark.layouts != Layouts::not_applicable;
  target.paired->is_linked = target.is_speed && target.paired->may_relink;
  // A count that never varies is the same however it is run, and needs no test.
  PairedValues all = pairs_where(seen, target, [](const Pair&) { return true; });
  const auto varies = [](const std::vector<double>& values) {
    return std::ranges::adjacent_find(values, std::not_equal_to()) != values.end();
  };
  const bool is_constant = !target.is_speed && !varies(all.head) && !varies(all.base);
  target.paired =
      is_constant || benchmark.is_identical
          ? std::move(all)
          : pairs_where(seen, target, [&](const Pair& pair) { return stage > 0 && pair.stage == stage; });
}

Step step_after(const Spec& spec, const Observations& seen, const Target& target, const Decision& decision) {
  const BenchmarkRuns& benchmark = benchmark_of(seen, *target.series);
  const PairedValues& paired = *target.paired;
  const Method& method = target.method;
  const Step onward = decision.conclusion == Conclusion::open ? Step{Need::pairs, method} : Step{};
  const bool is_forced = method.placement == Placement::together && spec.pairing;
  const bool lost_its_clock =
      method.placement == Placement::together && target.is_speed && !has_cpu_times(target);
  if (method.placement != Placement::alone) {
    if (benchmark.failed_in_company || lost_its_clock)
      return {Need::new_stage, {Placement::alone, method.length, method.relinked}};
    const Step step = target.is_speed && !is_forced ? if_distorted(seen, target) : Step{};
    if (step.need != Need::nothing) return step;
  }
  if (method.relinked && benchmark.layouts != Layouts::ready)
    return {Need::new_stage, {method.placement, method.length}};
  if (!target.is_speed || paired.head.empty()) return onward;

  const bool has_layouts = benchmark.layouts == Layouts::untried || benchmark.layouts == Layouts::ready;
  // A close call that leans towards a suspect would be one once decided, and its further pairs wasted.
  const bool goes_by_lean =
      decision.conclusion != Conclusion::open || std::ssize(paired.head) >= pairs_of_a_clear_case;
  if (!method.relinked && has_layouts && (spec.always_relinks || is_layout_suspect(paired, goes_by_lean)))
    return {benchmark.layouts == Layouts::ready ? Need::new_stage : Need::layouts,
            {method.placement, method.length, true}};
  if (method.relinked && decision.conclusion == Conclusion::open && has_used_up_layouts(benchmark, paired))
    return {Need::layouts, method};
  if (is_forced) return onward;
  return decision.conclusion == Conclusion::held     ? after_holding(seen, target)
         : decision.conclusion == Conclusion::broken ? after_breaking(seen, target, decision.by_outliers)
                                                     : onward;
}

std::vector<double> values_apart(const Observations& seen, const Series& series) {
  const BenchmarkRuns& benchmark = benchmark_of(seen, series);
  if (benchmark.stages.empty() || (!seen.schedule && benchmark.stages.front() == Method{}))
    return series.values;
  const Method& last = benchmark.stages.back();
  std::vector<double> values;
  // The last resort is for a stage that has only begun.
  for (const bool is_fussy : {true, false}) {
    for (std::size_t run = 0; run < series.values.size(); ++run) {
      const Method method = pair_of(benchmark, run).method;
      const bool is_apart = method.placement == Placement::alone ||
                            (method.placement == Placement::pinned && last.placement == Placement::pinned);
      if (is_apart && (!is_fussy || method.length >= last.length)) values.push_back(series.values[run]);
    }
    if (!values.empty()) break;
  }
  return values;
}

}  // namespace holdfast::checks::bench
