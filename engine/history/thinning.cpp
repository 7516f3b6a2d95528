#include "engine/history/thinning.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "engine/history/trends/flakes.hpp"
#include "engine/history/trends/series.hpp"

namespace holdfast::history {
namespace {

constexpr Time week = Time{7} * 86'400;

std::set<const Run*> landmarks(const Timeline& timeline, std::vector<Series>& all) {
  std::set<const Run*> kept;
  for (auto& series : all) {
    const auto& points = series.points;
    const auto run_at = [&](std::size_t index) { return timeline.moments[points[index].moment].run; };
    for (std::size_t index = 0; index < points.size(); ++index) {
      if (index == 0 || index + 1 == points.size() ||
          run_at(index)->time / week != run_at(index + 1)->time / week)
        kept.insert(run_at(index));
    }
    find_changes(timeline, series);
    for (const auto& change : series.changes) kept.insert({run_at(change.before), run_at(change.after)});
  }
  return kept;
}

bool has_failure(const Run& run) {
  return std::ranges::any_of(run.checks, [](const CheckRun& check) {
    return check.tests &&
           std::ranges::any_of(check.tests->others, [](const TestOutcome& test) { return test.failed > 0; });
  });
}

struct Trend {
  double own = 0;
  double of_predecessor = 0;
};
/// By run's id, check and column.
using Trends = std::unordered_map<std::string_view, std::map<std::uint32_t, std::vector<Trend>>>;

Trend& trend_of(Trends& trends, const Timeline& timeline, const Point& point) {
  auto& columns = trends[timeline.moments[point.moment].run->id][point.check];
  columns.resize(std::max<std::size_t>(columns.size(), point.column + 1));
  return columns[point.column];
}

}  // namespace

Thinning thin_out(const History& history, const Graph& graph, const Settings& settings, Time cutoff,
                  Date today) {
  const Timeline whole = timeline_of(history.runs, graph);
  auto all = series_in(whole, history.lists, settings);
  const auto kept_anyway = landmarks(whole, all);
  Trends before;
  for (const auto& series : all) {
    for (const auto& point : series.points)
      trend_of(before, whole, point) = {point.trend, series.points[point.from].trend};
  }

  Thinning thinning;
  std::vector<Run> kept;
  for (const auto& run : history.runs) {
    const bool is_remembered = day_of(run.time) >= today - flake_memory && has_failure(run);
    (run.time >= cutoff || kept_anyway.contains(&run) || is_remembered ? kept : thinning.removed)
        .push_back(run);
  }
  const Timeline thinned = timeline_of(kept, graph);
  std::set<std::size_t> changed;
  for (const auto& series : series_in(thinned, history.lists, settings)) {
    for (const auto& point : series.points) {
      const Point& from = series.points[point.from];
      const Trend was = trend_of(before, thinned, point);
      const double start = trend_of(before, thinned, from).own;
      const double lost =
          point.is_paired() ? was.own / start / (point.trend / from.trend) : was.of_predecessor / start;
      if (!(lost > 0) || !std::isfinite(lost) || std::abs(lost - 1) < 1e-6) continue;
      const auto index = static_cast<std::size_t>(thinned.moments[point.moment].run - kept.data());
      auto& numbers = kept[index].checks[point.check].numbers;
      if (!numbers) continue;
      numbers->carried.resize(numbers->values.size(), 1);
      numbers->carried[point.column] = std::round(point.carried * lost * 1e6) / 1e6;
      changed.insert(index);
    }
  }
  for (const std::size_t index : changed) thinning.rewritten.push_back(kept[index]);
  return thinning;
}

}  // namespace holdfast::history
