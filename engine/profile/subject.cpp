#include "engine/profile/subject.hpp"

#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/bench/rules.hpp"

namespace holdfast::checks::bench::profile {
namespace {

/// The time of one iteration, from a time or a rate of iterations.
std::optional<double> nanoseconds(double value, const std::string& unit) {
  if (numbers::is_time(unit)) return numbers::convert(value, unit, "ns");
  const auto rate = numbers::convert(value, unit, "ops/s");
  return rate && *rate > 0 ? std::optional(1e9 / *rate) : std::nullopt;
}

/// Whether a profile can say anything of a number in this unit.
bool is_speed(const Series& series) {
  return numbers::is_time(series.unit()) ||
         numbers::better_by_unit(series.unit()) == numbers::Better::higher ||
         series.name() == "process.instructions";
}

/// Of the whole command, which a number that it prints may be only a part of.
Slowdown slowdown_of_runs(const std::vector<Pair>& pairs) {
  std::vector<double> ratios, times;
  for (const auto& pair : pairs) {
    ratios.push_back(pair.head.wall / pair.base.wall);
    times.push_back(pair.base.wall.count() * 1e9);
  }
  return pairs.empty() ? Slowdown{} : Slowdown{stats::median(ratios) - 1, stats::median(times)};
}

Subject subject_of(const Observations& seen, const Target& target, const report::Comparison& comparison,
                   bool is_shown) {
  const Series& series = *target.series;
  const BenchmarkRuns& benchmark = seen.benchmarks.at(series.benchmark);
  const double change =
      comparison.higher_is_better ? 1 / std::max(1 - comparison.change, 1e-6) - 1 : comparison.change;
  Subject subject{.number = series.name(),
                  .slowdown = {change, nanoseconds(comparison.base_median, series.unit())},
                  .benchmark = benchmark.id,
                  .runs_in_company = seen.schedule && !benchmark.failed_in_company && seen.cpus > 1};
  if (!seen.schedule) {
    // A command that takes no longer though its number is worse must choose its own number of iterations.
    const Slowdown whole = slowdown_of_runs(benchmark.pairs);
    const bool is_of_process = is_process_number(series.name());
    subject.is_whole_run =
        is_of_process || (series.first.benchmark.empty() && whole.change >= std::min(change, 1.0) / 10);
    if (subject.is_whole_run) subject.slowdown = {is_of_process ? change : whole.change, whole.base_ns};
  }
  subject.shares_its_run =
      !subject.is_whole_run && std::ranges::any_of(seen.head.series(), [&](const Series& other) {
        return other.benchmark == series.benchmark && !other.first.secondary && is_speed(other) &&
               !is_process_number(other.name()) &&
               (series.first.benchmark.empty() ? &other != &series
                                               : other.first.benchmark != series.first.benchmark);
      });
  subject.slowdown.is_shown = is_shown;
  if (target.method.placement != Placement::together && !series.name().ends_with("cpu"))
    subject.slowdown.busy = {busy_part(*target.base, benchmark.pairs, &Pair::base),
                             busy_part(series, benchmark.pairs, &Pair::head)};
  return subject;
}

}  // namespace

double busy_part(const Series& series, const std::vector<Pair>& pairs, Usage Pair::*side) {
  std::vector<double> parts;
  for (std::size_t run = 0; run < std::min(pairs.size(), series.values.size()); ++run) {
    const Usage& usage = pairs[run].*side;
    if (pairs[run].method.placement == Placement::together || usage.wall <= usage.queued) continue;
    const double off_cpu = (usage.wall - usage.queued - usage.cpu) / (usage.wall - usage.queued);
    // The benchmark's own CPU time leaves out the start-up, but not the time that it was queued.
    const bool has_own = series.cpu_times.size() == series.values.size() && off_cpu > 0.05;
    const double part = has_own ? series.cpu_times[run] / series.values[run] : 1 - off_cpu;
    if (part > 0) parts.push_back(std::min(part, 1.0));
  }
  // The upper quartile. A neighbour lowers it in many runs, and a few are so short as to be all start-up.
  std::ranges::sort(parts, std::greater<>());
  return parts.empty() ? 1 : parts[parts.size() / 4];
}

std::vector<Subject> subjects_of(const Observations& seen, const Judgement& judged, bool regressions_only) {
  std::map<std::string_view, const report::Comparison*> comparisons;
  for (const auto& number : judged.numbers) {
    if (number.comparison) comparisons[number.name] = &*number.comparison;
  }
  std::set<const Series*> regressed;
  for (const auto& [rule, evidence] : judged.findings) {
    if (rule == &bench::rules::regression) regressed.insert(evidence.series);
  }
  // By whether it is shown to be slower, and then by how much.
  std::multimap<std::pair<bool, double>, const Target*, std::greater<>> ranked;
  for (const auto& target : judged.targets) {
    const auto comparison = comparisons.find(target.series->name());
    const bool is_regression = regressed.contains(target.series);
    if (target.paired && comparison != comparisons.end() && is_speed(*target.series) &&
        (is_regression || !regressions_only))
      ranked.emplace(
          std::pair(is_regression || comparison->second->low.value_or(0) > 0, comparison->second->change),
          &target);
  }
  constexpr std::size_t most_subjects = 3;
  std::vector<Subject> subjects;
  std::set<std::size_t> benchmarks;
  for (const auto& [rank, target] : ranked) {
    if (subjects.size() < (rank.first ? most_subjects : 1) &&
        benchmarks.insert(target->series->benchmark).second)
      subjects.push_back(subject_of(seen, *target, *comparisons.at(target->series->name()), rank.first));
  }
  return subjects;
}

}  // namespace holdfast::checks::bench::profile
