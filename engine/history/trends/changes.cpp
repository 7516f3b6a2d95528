// Where a series changed, and how far it has moved in all.
#include <algorithm>
#include <cmath>

#include "engine/history/trends/series.hpp"
#include "engine/stats/change_points.hpp"

namespace holdfast::history {
namespace {

/// Logarithms, on which equal ratios are equal steps. For a series that reaches zero, a curve that is like
/// them at its other values.
class Scale {
 public:
  explicit Scale(const Series& series) : sign_(series.better == numbers::Better::higher ? -1 : 1) {
    if (is_positive(series)) return;
    knee_ = 1;
    for (const auto& point : series.points) {
      if (point.value != 0) knee_ = std::min(knee_, std::abs(point.value) / 100);
    }
  }

  double level_of(double value) const { return knee_ == 0 ? std::log(value) : std::asinh(value / knee_); }
  /// Positive if it is for the worse. From zero, any move is 100%.
  double change(double level, double step) const {
    const double before = std::sinh(level), after = std::sinh(level + step);
    const double fraction = knee_ == 0    ? std::expm1(step)
                            : before == 0 ? std::copysign(1, step)
                                          : (after - before) / std::abs(before);
    return sign_ * std::clamp(fraction, -1e12, 1e12);
  }

 private:
  double sign_;
  double knee_ = 0;
};

/// How far the sum of these may be from what they have in common.
double doubt_in_sum(const std::vector<double>& parts, double sum) {
  double squares = 0;
  for (const double part : parts) squares += std::pow(part - sum / static_cast<double>(parts.size()), 2);
  return std::sqrt(squares);
}

}  // namespace

void find_changes(const Timeline& timeline, Series& series) {
  auto& points = series.points;
  const Scale scale(series);
  const bool in_ratios = is_positive(series);
  double carried = 0;
  std::vector<std::size_t> places;
  std::vector<double> levels, gaps;
  std::vector<stats::Precision> precisions;
  for (std::size_t index = 0; index < points.size(); ++index) {
    const Point& point = points[index];
    if (timeline.moments[point.moment].superseded) continue;
    // What pruned runs added up to was no step, or they would have been kept.
    if (point.carried != 1 && index > 0 && in_ratios) carried += gaps.emplace_back(std::log(point.carried));
    const double level = scale.level_of(point.trend) - carried;
    if (!std::isfinite(level)) continue;
    places.push_back(index);
    levels.push_back(level);
    precisions.push_back({point.margin, point.pairs});
  }
  const auto found = stats::find_steps(levels, precisions, series.is_paired);
  const auto commit_at = [&](std::size_t place) { return timeline.moments[points[place].moment].commit; };
  double stepped = 0;
  for (const auto& step : found.steps) {
    // Between two runs of one commit, only the machine can have changed.
    if (commit_at(places[step.at - 1]) == commit_at(places[step.at])) continue;
    series.changes.push_back(
        {places[step.at - 1], places[step.at], scale.change(levels[step.at - 1], step.size)});
    stepped += step.size;
  }
  series.is_too_short = !found.doubt;
  const double whole = found.overall + carried;
  const bool is_beyond_noise =
      found.doubt && std::abs(whole) >= 3 * std::hypot(*found.doubt, doubt_in_sum(gaps, carried));
  const double moved = is_beyond_noise ? whole : stepped;
  series.overall = std::abs(moved) < 0.01 ? 0 : scale.change(levels.front(), moved);
  for (auto& point : points) {
    if (!(point.margin > 0)) point.margin = static_cast<float>(1.5 * found.noise);
  }
}

}  // namespace holdfast::history
