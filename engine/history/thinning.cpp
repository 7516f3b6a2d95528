#include "engine/history/thinning.hpp"

#include <cmath>
#include <map>
#include <set>

#include "engine/history/series.hpp"

namespace holdfast::history {
namespace {

constexpr Time week = Time{7} * 86'400;

std::set<const Run*> landmarks(const Timeline& timeline, std::vector<Series>& all) {
  std::vector<bool> is_kept(timeline.moments.size());
  for (auto& series : all) {
    const auto& points = series.points;
    const auto week_of = [&](std::size_t index) {
      return timeline.moments[points[index].moment].run->time / week;
    };
    for (std::size_t index = 0; index < points.size(); ++index) {
      if (index == 0 || index + 1 == points.size() || week_of(index) != week_of(index + 1))
        is_kept[points[index].moment] = true;
    }
    find_changes(timeline, series);
    for (const auto& change : series.changes)
      is_kept[points[change.before].moment] = is_kept[points[change.after].moment] = true;
  }
  std::set<const Run*> kept;
  for (std::size_t moment = 0; moment < is_kept.size(); ++moment) {
    if (is_kept[moment]) kept.insert(timeline.moments[moment].run);
  }
  return kept;
}

/// Each number's trend, by its run's id, its check and its column.
using Trends = std::unordered_map<std::string_view, std::map<std::uint32_t, std::vector<double>>>;

double& trend_of(Trends& trends, const Timeline& timeline, const Point& point) {
  auto& columns = trends[timeline.moments[point.moment].run->id][point.check];
  columns.resize(std::max<std::size_t>(columns.size(), point.column + 1));
  return columns[point.column];
}

}  // namespace

Thinning thin_out(const History& history, const Graph& graph, const Settings& settings, Time cutoff) {
  const Timeline whole = timeline_of(history.runs, graph);
  auto all = series_in(whole, history.lists, settings);
  const auto kept_anyway = landmarks(whole, all);
  Trends before;
  for (const auto& series : all) {
    for (const auto& point : series.points) trend_of(before, whole, point) = point.trend;
  }

  Thinning thinning;
  std::vector<Run> kept;
  for (const auto& run : history.runs)
    (run.time >= cutoff || kept_anyway.contains(&run) ? kept : thinning.removed).push_back(run);
  const Timeline thinned = timeline_of(kept, graph);
  std::set<std::size_t> changed;
  for (const auto& series : series_in(thinned, history.lists, settings)) {
    for (const auto& point : series.points) {
      const Point& from = series.points[point.from];
      const double lost =
          trend_of(before, thinned, point) / trend_of(before, thinned, from) / (point.trend / from.trend);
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
