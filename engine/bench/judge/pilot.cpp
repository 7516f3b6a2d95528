// The pilot finds the shortest runs that stand for a benchmark's full length, and how its pairs may share a
// CPU.
#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

#include "engine/bench/judge/stages.hpp"
#include "engine/checks/sides.hpp"

namespace holdfast::checks::bench {
namespace {

using Targets = std::vector<const Target*>;

/// CPU time over wall time. Above the first a run uses several CPUs, and below the second it mostly waits,
/// perhaps for something that other benchmarks would also ask for.
constexpr double busiest_single_cpu = 1.2;
constexpr double least_busy = 0.7;
/// A collector that works beside one thread comes to about 1.3.
constexpr double busiest_with_collector = 1.5;
/// The part of the threshold, and at most of the whole time, that time off the CPU may take up.
constexpr double tolerated_wait = 0.2;
/// A short run that is off by more than this factor measures something else than a long one.
constexpr double tolerated_gap = 1.25;
/// Each try is this many times longer, up to the second figure. After that comes the full length.
constexpr double length_step = 4;
constexpr Seconds longest_step{0.4};

/// How many CPUs it kept busy, had nothing else wanted them.
double busy_cpus(const Usage& usage) { return usage.cpu / (usage.wall - usage.queued); }

/// The pilot's latest pairs, which are of one length.
std::vector<std::size_t> latest_runs(const BenchmarkRuns& benchmark) {
  std::vector<std::size_t> runs;
  for (std::size_t run = 0; run < benchmark.pairs.size(); ++run) {
    if (benchmark.pairs[run].stage > 0) break;
    if (!runs.empty() && benchmark.pairs[run].method != benchmark.pairs[runs.back()].method) runs.clear();
    runs.push_back(run);
  }
  return runs;
}

/// The times and rates, but only the main ones if there are any: a minimum or a percentile depends on the
/// length.
Targets speeds_among(Targets targets) {
  std::erase_if(targets, [](const Target* target) { return !target->is_speed; });
  const auto is_secondary = [](const Target* target) { return target->series->first.secondary; };
  if (!std::ranges::all_of(targets, is_secondary)) std::erase_if(targets, is_secondary);
  return targets;
}

double cost_of(const Target& target, double value) {
  return target.paired->higher_is_better ? 1 / value : value;
}

/// On the side that waits more, how many more of the pilot's runs never waited than did.
int lead_of_cpu_time(const Observations& seen, const Target& target) {
  int least = std::numeric_limits<int>::max();
  const BenchmarkRuns& benchmark = seen.benchmarks[target.series->benchmark];
  for (const Series* series : {target.series, target.base}) {
    const double amount = target.paired->amount / (series == target.base ? target.base_scale : 1);
    int lead = 0;
    for (const std::size_t run : latest_runs(benchmark)) {
      if (run >= series->values.size()) continue;
      const double value = series->values[run];
      const double tolerance =
          tolerated_wait * std::min(std::abs(target.paired->fraction) * value + amount, value) +
          series->steps[run];
      const double waited = (value - series->cpu_times[run]) * (target.paired->higher_is_better ? -1 : 1);
      // A supplied clock also counts the threads of a collector or a compiler, so it may be ahead.
      const bool is_cpu_time = !stats::exceeds(
          seen.schedule && seen.schedule->supplies_clock ? waited : std::abs(waited), tolerance);
      const Pair& pair = benchmark.pairs[run];
      lead += is_cpu_time || was_only_queued(series == target.base ? pair.base : pair.head) ? 1 : -1;
    }
    least = std::min(least, lead);
  }
  return least;
}

class Pilot {
 public:
  Pilot(const Spec& spec, const Observations& seen, const Targets& targets)
      : spec_(spec),
        seen_(seen),
        targets_(targets),
        speeds_(speeds_among(targets)),
        benchmark_(seen.benchmarks[targets.front()->series->benchmark]),
        runs_(latest_runs(benchmark_)),
        length_(benchmark_.pairs.back().method.length) {}

  Step next() const {
    const bool is_first_length = runs_.front() == 0;
    const bool is_shortened = seen_.schedule && length_ < seen_.schedule->longest && !speeds_.empty();
    if (is_shortened && benchmark_.full_runs[0] == 0) return full_run(Role::head);
    const bool wants_more =
        is_first_length && seen_.schedule && !speeds_.empty() && std::ssize(runs_) < pilot_pairs;
    if (wants_more) return {Need::control, {Placement::alone, length_}};
    for (const Role role : {Role::head, Role::base}) {
      // If the two sides' short runs are alike, so is what those leave out.
      const int made = benchmark_.full_runs.at(static_cast<std::size_t>(role));
      if (!is_shortened || (made == 0 && !is_head_much_faster())) continue;
      if (made == 0) return full_run(role);
      const double gap = gap_of(role);
      if (gap == 1) continue;
      // A neighbour can only slow a run, so a long one that was faster needs no repeating.
      if (made == 1 && gap > 1) return full_run(role);
      if (std::ssize(runs_) < (is_first_length ? pairs_in_doubt : pilot_pairs) &&
          std::max(gap, 1 / gap) < reach_of_noise)
        return {Need::control, {Placement::alone, length_}};
      // What makes a long run slower may be rare, and then no shorter run is sure to meet it.
      const bool may_suffice =
          gap < 1 && length_ * length_step <= std::min(longest_step, seen_.schedule->longest);
      return {Need::control,
              {Placement::alone, may_suffice ? length_ * length_step : seen_.schedule->longest}};
    }
    const int unmade = pairs_in_doubt - static_cast<int>(runs_.size());
    if (is_shortened && is_first_length && unmade > 0 && placement() == Placement::pinned && waits_at_times())
      return {Need::control, {Placement::alone, length_}, unmade};
    return {Need::new_stage, {placement(), length_}};
  }

 private:
  bool can_share() const {
    // Two runs at once would overwrite each other's report.
    return seen_.cpus > 0 && !benchmark_.failed_in_company && (!seen_.schedule || spec_.report.empty());
  }

  bool uses_threads() const {
    if (!seen_.schedule || !seen_.schedule->supplies_clock || speeds_.empty() ||
        !has_cpu_times(*speeds_.front())) {
      return std::ranges::any_of(runs_, [&](std::size_t run) {
        return std::max(busy_cpus(benchmark_.pairs[run].head), busy_cpus(benchmark_.pairs[run].base)) >
               busiest_single_cpu;
      });
    }
    // A runtime's own threads come and go, so here most runs must show it.
    const Target& target = *speeds_.front();
    return std::ranges::any_of(std::array{target.series, target.base}, [&](const Series* series) {
      const auto is_busy = [&](std::size_t run) {
        return cost_of(target, series->cpu_times[run]) >
               busiest_with_collector * cost_of(target, series->values[run]);
      };
      return 2 * std::ranges::count_if(runs_, is_busy) > std::ssize(runs_);
    });
  }

  bool waits_at_times() const {
    return !spec_.pairing && std::ranges::all_of(speeds_, [&](const Target* target) {
      return has_cpu_times(*target) && lead_of_cpu_time(seen_, *target) > -std::ssize(runs_);
    });
  }

  /// The first shares the machine with others, and a second, which must settle a doubt, has it alone.
  Step full_run(Role role) const {
    const bool shares = benchmark_.full_runs.at(static_cast<std::size_t>(role)) == 0 && can_share() &&
                        (seen_.schedule->supplies_clock || !uses_threads());
    return {role == Role::head ? Need::full_run : Need::full_run_of_base,
            {shares ? Placement::pinned : Placement::alone, seen_.schedule->longest}};
  }

  /// What the short runs cost, with and without a neighbour's delay and the work of other threads. The
  /// dearest quarter is left out, since a path that few of them meet is one that the test would miss.
  std::pair<double, double> range_of(const Target& target, Role role) const {
    const Series& series = role == Role::head ? *target.series : *target.base;
    double least = HUGE_VAL;
    std::vector<double> costs;
    // The first run may have searched for its count, and the others have not.
    for (const std::size_t run :
         std::span(runs_).subspan(runs_.size() > 1 && benchmark_.iteration > Seconds(0) ? 1 : 0)) {
      if (run >= series.values.size()) continue;
      const Usage& usage = role == Role::head ? benchmark_.pairs[run].head : benchmark_.pairs[run].base;
      const double cost = cost_of(target, series.values[run]);
      least = std::min(least, cost * (1 - usage.queued / usage.wall));
      costs.push_back(has_cpu_times(target) ? std::max(cost, cost_of(target, series.cpu_times[run])) : cost);
    }
    if (costs.empty()) return {0, HUGE_VAL};
    std::ranges::sort(costs, std::greater());
    return {least, costs[costs.size() / 4]};
  }

  bool is_head_much_faster() const {
    return std::ranges::any_of(speeds_, [&](const Target* target) {
      return range_of(*target, Role::base).first * cost_of(*target, target->base_scale) >
             tolerated_gap * range_of(*target, Role::head).second;
    });
  }

  /// The nearest long run's cost over the short ones'; 1 if they agree.
  double gap_of(Role role) const {
    for (const Target* target : speeds_) {
      const auto [least, most] = range_of(*target, role);
      std::vector<double> gaps;
      for (const double value : (role == Role::head ? target->series : target->base)->full_values) {
        const double cost = cost_of(*target, value);
        gaps.push_back(cost > most * tolerated_gap    ? cost / most
                       : cost * tolerated_gap < least ? cost / least
                                                      : 1);
      }
      const auto nearest =
          std::ranges::min_element(gaps, {}, [](double gap) { return std::max(gap, 1 / gap); });
      if (nearest != gaps.end() && *nearest != 1) return *nearest;
    }
    return 1;
  }

  Placement placement() const {
    if (!can_share()) return Placement::alone;
    Targets timed = targets_;
    std::erase_if(timed, [](const Target* target) { return !target->is_speed; });
    const auto all = [&](auto test) { return !timed.empty() && std::ranges::all_of(timed, test); };
    if (spec_.pairing == report::Pairing::together &&
        all([](const Target* each) { return has_cpu_times(*each); }))
      return Placement::together;
    if (uses_threads()) return Placement::alone;
    if (!seen_.schedule) return Placement::pinned;
    if (!spec_.pairing && all([&](const Target* each) { return cpu_time_stands_for(seen_, *each); }))
      return Placement::together;
    const auto waits = [&](std::size_t run) {
      return std::min(busy_cpus(benchmark_.pairs[run].head), busy_cpus(benchmark_.pairs[run].base)) <
             least_busy;
    };
    return 2 * std::ranges::count_if(runs_, waits) > std::ssize(runs_) ? Placement::alone : Placement::pinned;
  }

  const Spec& spec_;
  const Observations& seen_;
  const Targets& targets_;
  Targets speeds_;
  const BenchmarkRuns& benchmark_;
  std::vector<std::size_t> runs_;
  Seconds length_;
};

}  // namespace

Step pilot_step(const Spec& spec, const Observations& seen, const Targets& targets) {
  return Pilot(spec, seen, targets).next();
}

Seconds iteration_time(const Targets& targets) {
  const Targets speeds = speeds_among(targets);
  if (speeds.size() != 1) return {};
  const Target& target = *speeds.front();
  const double ratio = target.base->values.front() * target.base_scale / target.series->values.front();
  const auto& full = target.series->full_values;
  const auto seconds = numbers::convert(full.empty() ? target.series->values.front() : full.back(),
                                        target.series->unit(), "s");
  return Seconds(seconds && ratio < 4 && ratio > 0.25 ? *seconds * std::max(ratio, 1.0) : 0);
}

bool cpu_time_stands_for(const Observations& seen, const Target& target) {
  return has_cpu_times(target) && lead_of_cpu_time(seen, target) >= 0;
}

}  // namespace holdfast::checks::bench
