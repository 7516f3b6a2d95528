#include <algorithm>
#include <cmath>
#include <map>

#include "engine/checks/bench/judge.hpp"
#include "engine/stats/summary.hpp"

namespace holdfast::checks::bench {
namespace {

using Targets = std::vector<Target*>;

/// CPU time over wall time, for a process. Above the first it uses several CPUs, and below the second it
/// mostly waits, perhaps for something that other benchmarks would also ask for.
constexpr double busiest_single_cpu = 1.2;
constexpr double least_busy = 0.7;
/// The part of the threshold, and at most of the whole time, that time off the CPU may take up.
constexpr double tolerated_wait = 0.2;
/// Sharing that changes a number by this factor has changed what is measured.
constexpr double distortion = 1.5;
/// By this lead, the pairs alone overrule the others.
constexpr int lead_to_overrule = 3;

const std::vector<Pair>& pairs_of(const Observations& seen, const Series& series) {
  static const std::vector<Pair> none;
  return seen.benchmarks.empty() ? none : seen.benchmarks[series.benchmark].pairs;
}

/// How many CPUs it kept busy, had nothing else wanted them.
double busy_cpus(const Usage& usage) { return usage.cpu / (usage.wall - usage.queued); }

/// Whether other processes account for all the time that it spent off the CPU.
bool was_only_queued(const Usage& usage) {
  constexpr double unexplained = 0.01;
  return usage.queued > usage.wall * unexplained &&
         usage.wall - usage.queued - usage.cpu < usage.wall * unexplained;
}

bool never_waited(const Usage& usage) { return was_only_queued(usage) || busy_cpus(usage) > 0.97; }

double judged_value(const Series& series, std::size_t run, Placement placement) {
  return placement == Placement::together ? series.cpu_times[run] : series.values[run];
}

bool has_cpu_times(const Target* target) {
  return target->series->cpu_times.size() == target->series->values.size() &&
         target->base->cpu_times.size() == target->base->values.size();
}

std::vector<double> values_placed(const Observations& seen, const Series& series, Placement placement) {
  const auto& pairs = pairs_of(seen, series);
  std::vector<double> values;
  for (std::size_t run = 0; run < std::min(pairs.size(), series.values.size()); ++run) {
    if (pairs[run].placement == placement) values.push_back(judged_value(series, run, placement));
  }
  return values;
}

/// As with a cache that two copies no longer fit, or a lock that one of them spins on.
bool is_distorted(const Observations& seen, const Series& series, Placement placement) {
  const auto shared = values_placed(seen, series, placement);
  if (shared.size() < 3) return false;
  const auto alone = stats::summarise(values_placed(seen, series, Placement::alone));
  // A neighbour lengthens the runs alone, but not their CPU time.
  const double least =
      placement == Placement::together ? std::min(alone.min, series.cpu_times.front()) : alone.min;
  const double median = stats::median(shared);
  return least > 0 && (median > alone.max * distortion || median < least / distortion);
}

Placement sharpest_placement(const Spec& spec, const Observations& seen, const Targets& targets) {
  // Nothing is known of a command that is run whole, so it is only held to a CPU on request.
  if (seen.cpus == 0 || (!seen.schedule && !spec.pairing)) return Placement::alone;
  const BenchmarkRuns& benchmark = seen.benchmarks[targets.front()->series->benchmark];
  // Two runs at once would overwrite each other's report.
  if (benchmark.has_limit || benchmark.failed_in_company || (seen.schedule && !spec.report.empty()))
    return Placement::alone;
  const auto all = [&](auto test) { return std::ranges::all_of(targets, test); };
  if (spec.pairing == report::Pairing::together && all(has_cpu_times)) return Placement::together;

  int alone = 0;
  int waiting = 0;
  for (const auto& pair : benchmark.pairs) {
    if (pair.placement != Placement::alone) continue;
    const double head = busy_cpus(pair.head);
    const double base = busy_cpus(pair.base);
    if (std::max(head, base) > busiest_single_cpu) return Placement::alone;
    ++alone;
    waiting += std::min(head, base) < least_busy ? 1 : 0;
  }
  const auto keeps_its_number = [&](Placement placement) {
    return all([&](const Target* target) {
      return !is_distorted(seen, *target->series, placement) && !is_distorted(seen, *target->base, placement);
    });
  };
  if (seen.schedule && !spec.pairing &&
      all([&](const Target* target) { return cpu_time_stands_for(seen, *target); }))
    return keeps_its_number(Placement::together) ? Placement::together : Placement::alone;
  if (seen.schedule && 2 * waiting > alone) return Placement::alone;
  return keeps_its_number(Placement::pinned) ? Placement::pinned : Placement::alone;
}

void fill_pairs(const Spec& spec, const Observations& seen, Placement placement, Target& target) {
  PairedValues& paired = *target.paired;
  target.placement = placement;
  paired.head.clear();
  paired.base.clear();
  paired.kinds.clear();
  const auto& pairs = pairs_of(seen, *target.series);
  const auto layouts =
      pairs.empty() ? Layouts::not_applicable : seen.benchmarks[target.series->benchmark].layouts;
  const auto counts = [&](const Pair& pair) {
    return pair.placement == Placement::alone || pair.placement == placement;
  };
  // Once there are other layouts the test starts afresh on them. A count is the same in all.
  target.relinked =
      layouts == Layouts::ready && paired.always_tested &&
      std::ranges::any_of(pairs, [&](const Pair& pair) { return pair.relinked && counts(pair); });
  paired.awaits_layouts =
      paired.always_tested && !target.relinked && (layouts == Layouts::untried || layouts == Layouts::ready);
  const bool is_forced = placement == Placement::together && spec.pairing;
  for (std::size_t run = 0; run < std::min(target.series->values.size(), target.base->values.size()); ++run) {
    const Pair pair = run < pairs.size() ? pairs[run] : Pair{};
    if (!counts(pair) || (paired.always_tested && pair.relinked != target.relinked)) continue;
    // CPU time also stands in for a run alone that a neighbour held up.
    const bool by_cpu = is_forced || (placement == Placement::together &&
                                      (was_only_queued(pair.head) || was_only_queued(pair.base)) &&
                                      never_waited(pair.head) && never_waited(pair.base));
    const Placement judged_as = by_cpu ? placement : pair.placement;
    paired.head.push_back(judged_value(*target.series, run, judged_as));
    paired.base.push_back(judged_value(*target.base, run, judged_as) * target.base_scale);
    paired.kinds.push_back(is_forced || (pair.placement == Placement::alone && !pair.shortest)
                               ? PairKind::longer_alone
                           : pair.placement == Placement::alone ? PairKind::alone
                                                                : PairKind::shared);
  }
}

/// Whether the pairs of this kind or a truer one clearly lean one way, and the rest the other.
bool overrules(PairKind kind, const PairedValues& paired) {
  int truer = 0;
  int rest = 0;
  for (std::size_t pair = 0; pair < paired.kinds.size(); ++pair)
    (paired.kinds[pair] >= kind ? truer : rest) += is_worse(paired, pair) ? 1 : -1;
  return truer * rest < 0 && std::abs(truer) >= lead_to_overrule;
}

void keep_only(PairKind least, Target& target) {
  PairedValues& paired = *target.paired;
  const PairedValues all = paired;
  paired.head.clear();
  paired.base.clear();
  paired.kinds.clear();
  for (std::size_t pair = 0; pair < all.kinds.size(); ++pair) {
    if (all.kinds[pair] < least) continue;
    paired.head.push_back(all.head[pair]);
    paired.base.push_back(all.base[pair]);
    paired.kinds.push_back(all.kinds[pair]);
  }
  target.placement = Placement::alone;
  target.least_kind = least;
}

}  // namespace

void choose_pairs(const Spec& spec, const Observations& seen, std::vector<Target>& targets) {
  std::map<std::size_t, Targets> by_benchmark;
  for (auto& target : targets) {
    if (target.paired) by_benchmark[target.series->benchmark].push_back(&target);
  }
  for (const auto& [index, group] : by_benchmark) {
    const Placement placement = sharpest_placement(spec, seen, group);
    for (Target* target : group) fill_pairs(spec, seen, placement, *target);
    for (const PairKind kind : {PairKind::longer_alone, PairKind::alone}) {
      const auto is_overruled = [&](const Target* target) { return overrules(kind, *target->paired); };
      if (std::ranges::none_of(group, is_overruled)) continue;
      for (Target* target : group) keep_only(kind, *target);
      break;
    }
  }
}

bool cpu_time_stands_for(const Observations& seen, const Target& target) {
  if (!has_cpu_times(&target)) return false;
  const auto& pairs = pairs_of(seen, *target.series);
  for (const Series* series : {target.series, target.base}) {
    const double amount = target.paired->amount / (series == target.base ? target.base_scale : 1);
    int lead = 0;
    for (std::size_t run = 0; run < pairs.size(); ++run) {
      if (pairs[run].placement != Placement::alone) continue;
      const double value = series->values[run];
      const double tolerance =
          tolerated_wait * std::min(target.paired->fraction * value + amount, value) + series->steps[run];
      const bool is_cpu_time = !stats::exceeds(std::abs(value - series->cpu_times[run]), tolerance);
      lead +=
          is_cpu_time || was_only_queued(series == target.base ? pairs[run].base : pairs[run].head) ? 1 : -1;
    }
    if (lead < 0) return false;
  }
  return true;
}

std::vector<double> values_apart(const Observations& seen, const Series& series) {
  const auto& pairs = pairs_of(seen, series);
  if (std::ranges::all_of(pairs, [](const Pair& pair) { return pair.placement == Placement::alone; }))
    return series.values;
  const Series* other = seen.head.find(series.name()) == &series ? seen.base.counterpart(series, seen.head)
                                                                 : seen.head.counterpart(series, seen.base);
  const bool keeps_pinned = !is_distorted(seen, series, Placement::pinned) &&
                            (other == nullptr || !is_distorted(seen, *other, Placement::pinned));
  std::vector<double> values;
  values.reserve(series.values.size());
  for (std::size_t run = 0; run < series.values.size(); ++run) {
    const Placement placement = run < pairs.size() ? pairs[run].placement : Placement::alone;
    if (placement == Placement::alone || (placement == Placement::pinned && keeps_pinned))
      values.push_back(series.values[run]);
  }
  return values;
}

}  // namespace holdfast::checks::bench
