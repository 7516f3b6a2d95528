#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/history/views/views.hpp"
#include "engine/report/writers/wording.hpp"
#include "engine/stats/summary.hpp"

namespace holdfast::history::views {

namespace wording = writers::wording;

std::string extent(const Overview& overview) {
  const auto& moments = overview.timeline.moments;
  if (moments.empty()) return "no runs";
  std::set<std::uint32_t> commits;
  for (const auto& moment : moments) commits.insert(moment.commit);
  const auto [first, last] =
      std::ranges::minmax(moments, {}, [](const Moment& moment) { return moment.run->time; });
  const std::string from = format_date(day_of(first.run->time)), to = format_date(day_of(last.run->time));
  return fmt::format("{} of {}, {}", plural(moments.size(), "run"), plural(commits.size(), "commit"),
                     from == to ? "on " + from : fmt::format("from {} to {}", from, to));
}

std::string movement(const Series& series, double change) {
  if (change == 0) return "steady";
  if (series.better == numbers::Better::unknown)
    return percent(std::abs(change)) + (change > 0 ? " higher" : " lower");
  const bool is_rate = numbers::better_by_unit(series.unit) == numbers::Better::higher;
  return wording::change(change,
                         series.better == numbers::Better::higher ? is_rate : numbers::is_time(series.unit));
}

std::string overall_movement(const Series& series) {
  return series.is_too_short ? "too few runs" : movement(series, series.overall);
}

std::string origin_of(const Series& series) {
  return series.machine.empty() ? series.check : fmt::format("{} ({})", series.check, series.machine);
}

std::string_view tone_of(const Series& series, double change) {
  return change == 0                                 ? "steady"
         : series.better == numbers::Better::unknown ? "other"
         : change > 0                                ? "worse"
                                                     : "better";
}

std::string latest_value(const Series& series) {
  return wording::quantity(series.points.back().value, series.unit);
}

std::vector<double> condensed(const Overview& overview, const Series& series, std::size_t count) {
  const std::size_t size = series.points.size();
  count = std::min(count, size);
  std::vector<double> levels, stretch;
  for (std::size_t cell = 0; cell < count; ++cell) {
    stretch.clear();
    const std::size_t end = (cell + 1) * size / count, stride = 1 + size / count / 32;
    for (std::size_t index = cell * size / count; index < end; index += stride) {
      if (!overview.timeline.moments[series.points[index].moment].superseded)
        stretch.push_back(series.points[index].trend);
    }
    if (!stretch.empty()) levels.push_back(stats::median(stretch));
  }
  return levels;
}

report::Table numbers_table(const Overview& overview) {
  report::Table table{"Numbers", {"check", "number", "latest", "trend", "overall", "runs"}};
  for (const auto& series : overview.series) {
    table.rows.push_back({origin_of(series), series.name, latest_value(series),
                          wording::trend_line(condensed(overview, series, 16)), overall_movement(series),
                          std::to_string(series.points.size())});
  }
  return table;
}

std::string quarantine_of(const TestTimeline& test) {
  if (!test.quarantine) return "";
  return fmt::format("{} until {}", test.quarantine->mute ? "muted" : "quarantined",
                     format_date(test.quarantine->until));
}

report::Table quarantine_table(const Overview& overview) {
  report::Table table{"Quarantine entries that are no longer needed",
                      {"check", "test", "passes in a row", "entry"}};
  for (const auto& [entry, passes] : overview.releasable)
    table.rows.push_back({entry.check, entry.test, std::to_string(passes), wording::location(entry.place)});
  return table;
}

}  // namespace holdfast::history::views
