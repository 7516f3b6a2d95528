#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "engine/history/views/views.hpp"
#include "engine/report/html/parts.hpp"
#include "engine/report/writers/wording.hpp"

namespace holdfast::history::views {
namespace {

using writers::html::text;

constexpr double chart_width = 1000, chart_height = 300;
constexpr std::size_t most_marks = 30;

/// A stretch of points, drawn as the one in its middle by height.
struct Cell {
  std::size_t index = 0;
  double level = 0;
  double low = 0;
  double high = 0;
};

/// The trend is drawn at the height of the latest values, which are the ones that a reader knows.
std::vector<Cell> cells_of(const Overview& overview, const Series& series, std::size_t most) {
  const auto& points = series.points;
  const double scale = points.back().trend != 0 ? points.back().value / points.back().trend : 1;
  const std::size_t count = std::min(most, points.size());
  std::vector<Cell> cells, stretch;
  for (std::size_t cell = 0; cell < count; ++cell) {
    stretch.clear();
    for (std::size_t index = cell * points.size() / count; index < (cell + 1) * points.size() / count;
         ++index) {
      const double level = points[index].trend * scale,
                   margin = std::abs(level) * std::min(points[index].margin, 0.5F);
      if (!overview.timeline.moments[points[index].moment].superseded &&
          std::isfinite(scale + level + margin))
        stretch.push_back({index, level, level - margin, level + margin});
    }
    if (stretch.empty()) continue;
    const auto middle = stretch.begin() + std::ssize(stretch) / 2;
    std::ranges::nth_element(stretch, middle, {}, &Cell::level);
    cells.push_back(*middle);
  }
  return cells;
}

}  // namespace

std::string chart(const Overview& overview, const Series& series, std::size_t most_points) {
  const std::vector<Cell> cells = cells_of(overview, series, most_points);
  if (cells.empty()) return "";
  double bottom = std::ranges::min(cells, {}, &Cell::low).low,
         top = std::ranges::max(cells, {}, &Cell::high).high;
  // An axis that spans less than a tenth of the value would make a cliff of a ripple.
  const double lacking = std::max(0.0, (top == 0 && bottom == 0 ? 1 : std::abs(top) / 10) - (top - bottom));
  bottom -= lacking / 2;
  top += lacking / 2;
  if (!std::isnormal(chart_height * (top - bottom))) return "";
  const auto x = [&](std::size_t index) {
    return series.points.size() == 1
               ? chart_width / 2
               : chart_width * static_cast<double>(index) / static_cast<double>(series.points.size() - 1);
  };
  const auto at = [&](const Cell& cell, double level) {
    return fmt::format("{} {} ", std::lround(x(cell.index)),
                       std::lround(chart_height * (top - level) / (top - bottom)));
  };
  const auto day = [&](const Point& point) { return format_date(day_of(overview.run_of(point).committed)); };
  std::string line, band, marks, readings;
  for (const auto& cell : cells) {
    line += at(cell, cell.level);
    band += at(cell, cell.high);
    // For the page's script: where the cell is, its commit, and what to say of it.
    const Point& point = series.points[cell.index];
    readings += fmt::format("{:.0f} {} {} · {}\n", x(cell.index), overview.run_of(point).commit.substr(0, 12),
                            day(point), text(writers::wording::quantity(point.value, series.unit), 40));
  }
  for (std::size_t index = cells.size(); index-- > 0;) band += at(cells[index], cells[index].low);
  for (std::size_t index = series.changes.size() - std::min(series.changes.size(), most_marks);
       index < series.changes.size(); ++index) {
    const ChangePoint& change = series.changes[index];
    marks += fmt::format(R"(<path class="mark {}" d="M{:.0f} 0v{}"/>)", tone_of(series, change.change),
                         x(change.after), chart_height);
  }
  const auto scale = writers::wording::scale_for(std::max(std::abs(top), std::abs(bottom)), series.unit);
  return fmt::format(
      R"(<div class="chart"><div class="heights"><span>{}</span><span>{}</span></div>)"
      R"(<svg viewBox="0 0 {} {}" preserveAspectRatio="none" role="img" aria-label="{}" data-readings="{}">)"
      R"(<polygon class="band" points="{}"/>{}<polyline class="trend" points="{}{}"/><path class="cursor"/></svg>)"
      R"(<div class="days"><span>{}</span><span class="reading"></span><span>{}</span></div></div>)",
      text(scale.written(top), 40), text(scale.written(bottom), 40), chart_width, chart_height,
      text(overall_movement(series)), readings, band, marks, line, at(cells.back(), cells.back().level),
      day(series.points.front()), day(series.points.back()));
}

}  // namespace holdfast::history::views
