#include "engine/stats/change_points.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace holdfast::stats {
namespace {

using Values = std::vector<double>;

constexpr double smallest_step = 0.01;
/// Fewer contrasts than this say nothing about the tails of their noise.
constexpr std::size_t enough_for_tails = 40;

double quantile_of(Values& values, double share) {
  if (values.empty()) return 0;
  const auto nth =
      values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size() - 1));
  std::nth_element(values.begin(), nth, values.end());
  return *nth;
}

/// The standard deviation of a normal noise around zero that is as wide as this one, in its middle or its
/// tails.
double spread_around_zero(Values values, bool with_tails) {
  for (double& value : values) value = std::abs(value);
  return std::max(quantile_of(values, 0.5) / 0.6745, with_tails ? quantile_of(values, 0.9) / 1.645 : 0);
}

/// In standard deviations: what the largest of so many values passes in under 1% of series, and more where
/// few values gave the deviation.
double limit_for(std::size_t count) {
  const auto points = static_cast<double>(count);
  return std::sqrt(2 * std::log(points)) + 0.9 + 15 / points;
}

Values differences_of(std::span<const double> levels) {
  Values differences(levels.size() - 1);
  for (std::size_t at = 1; at < levels.size(); ++at) differences[at - 1] = levels[at] - levels[at - 1];
  return differences;
}

/// Of each `width` points in a row.
Values running_medians(std::span<const double> levels, std::size_t width) {
  Values window(levels.begin(), levels.begin() + static_cast<std::ptrdiff_t>(width)), medians;
  std::ranges::sort(window);
  for (std::size_t next = width;; ++next) {
    medians.push_back((window[(width - 1) / 2] + window[width / 2]) / 2);
    if (next == levels.size()) return medians;
    window.erase(std::ranges::lower_bound(window, levels[next - width]));
    window.insert(std::ranges::upper_bound(window, levels[next]), levels[next]);
  }
}

/// The level after each point against the level before it, each a median of `width` points.
struct Contrasts {
  std::size_t width = 1;
  Values medians{};
  Values sizes{};  ///< the first is at point `width`
  double spread = 0;
};

Contrasts contrasts_of(std::span<const double> levels, std::size_t width, double noise) {
  Contrasts contrasts{width, running_medians(levels, width)};
  for (std::size_t at = width; at < contrasts.medians.size(); ++at)
    contrasts.sizes.push_back(contrasts.medians[at] - contrasts.medians[at - width]);
  // A step raises `width` contrasts, which in a short series would pass for its noise.
  const double if_independent = 1.25 * noise / std::sqrt(static_cast<double>(width));
  const bool is_long = levels.size() >= 12 * width;
  contrasts.spread = std::max(if_independent,
                              is_long ? spread_around_zero(contrasts.sizes, levels.size() >= 20 * width) : 0);
  return contrasts;
}

/// Where the points near `at` divide best between the two levels.
std::size_t best_split(std::span<const double> levels, const Contrasts& contrasts, std::size_t at) {
  const double before = contrasts.medians[at - contrasts.width], after = contrasts.medians[at];
  std::size_t best = at;
  double cost = 0, least = HUGE_VAL;
  for (std::size_t split = at - contrasts.width + 1; split < at + contrasts.width; ++split) {
    cost += std::abs(levels[split - 1] - before) - std::abs(levels[split - 1] - after);
    if (cost < least) std::tie(least, best) = std::tie(cost, split);
  }
  return best;
}

std::vector<Step> steps_between_levels(std::span<const double> levels, const Contrasts& contrasts) {
  const std::size_t width = contrasts.width;
  const double threshold = std::max(smallest_step, limit_for(levels.size()) * contrasts.spread);
  std::vector<Step> candidates, steps;
  for (std::size_t index = 0; index < contrasts.sizes.size(); ++index) {
    if (std::abs(contrasts.sizes[index]) >= threshold)
      candidates.push_back({index + width, contrasts.sizes[index]});
  }
  std::ranges::stable_sort(candidates, std::greater{}, [](const Step& step) { return std::abs(step.size); });
  std::vector<bool> is_explained(levels.size() + width);
  for (const auto& candidate : candidates) {
    const std::size_t at = best_split(levels, contrasts, candidate.at);
    if (is_explained[candidate.at] || is_explained[at]) continue;
    std::fill_n(is_explained.begin() + static_cast<std::ptrdiff_t>(at - std::min(at, width - 1)),
                2 * width - 1, true);
    steps.push_back({at, contrasts.sizes[std::clamp(at, width, levels.size() - width) - width]});
  }
  std::ranges::sort(steps, {}, &Step::at);
  return steps;
}

/// A difference counts by its own interval, which is wide on a noisy day. The series shows whether those
/// intervals are wide enough.
std::vector<Step> steps_between_neighbours(const Values& differences, std::span<const Precision> precisions,
                                           double noise) {
  Values known;
  for (const auto& precision : precisions) {
    if (precision.margin > 0) known.push_back(precision.margin);
  }
  const bool has_margins = 2 * known.size() > differences.size();
  const double widest = quantile_of(known, 0.98);
  // In a long series, some comparison of few pairs has them all on one side by chance, and looks precise.
  // It may be off by the whole width of the widest intervals.
  const double enough_pairs = std::log2(200.0 * static_cast<double>(differences.size()));
  Values scores = differences;
  for (std::size_t index = 0; has_margins && index < scores.size(); ++index) {
    const auto [margin, pairs] = precisions[index + 1];
    scores[index] /= !(margin > 0)                       ? widest
                     : pairs > 0 && pairs < enough_pairs ? std::max(margin, 2 * widest)
                                                         : margin;
  }
  const bool can_learn = scores.size() >= 5;
  // Where some days are far noisier than most, the series says too little about its rarest errors.
  const double least = !has_margins ? 0 : can_learn && widest > 2 * quantile_of(known, 0.5) ? 2 : 1;
  const double threshold = std::max(
      least, can_learn
                 ? limit_for(scores.size()) * spread_around_zero(scores, scores.size() >= enough_for_tails)
                 : 0);
  std::vector<Step> steps;
  for (std::size_t index = 0; index < scores.size(); ++index) {
    const double size = differences[index];
    if (std::abs(scores[index]) > threshold &&
        std::abs(size) >= std::max(smallest_step, can_learn ? 2 * noise : 0))
      steps.push_back({index + 1, size});
  }
  return steps;
}

}  // namespace

Steps find_steps(std::span<const double> levels, std::span<const Precision> precisions, bool chained) {
  if (levels.size() < 2) return {};
  const Values differences = differences_of(levels);
  Values centred = differences;
  const double slope = quantile_of(centred, 0.5);
  for (double& difference : centred) difference -= slope;
  Steps found{.noise = spread_around_zero(centred, false), .overall = levels.back() - levels.front()};

  // Medians of several points are steadier than single ones, unless the errors add up. And only they tell a
  // step from an outlier, where a point was measured by itself and does not repeat exactly.
  const double scatter = spread_around_zero(differences, false);
  const bool trusts_one_point = chained || scatter == 0;
  Contrasts best{.spread = trusts_one_point ? spread_around_zero(differences, true) * 0.8 : HUGE_VAL};
  for (const std::size_t width : {3U, 8U, 16U}) {
    if (levels.size() < (width == 3 && !trusts_one_point ? 2 : 12) * width) break;
    if (Contrasts wider = contrasts_of(levels, width, scatter); wider.spread < best.spread)
      best = std::move(wider);
  }
  if (best.width > 1) {
    found.doubt = found.noise;
    found.steps = steps_between_levels(levels, best);
    found.overall = best.medians.back() - best.medians.front();
  } else if (trusts_one_point) {
    found.steps = steps_between_neighbours(differences, precisions, found.noise);
    for (const auto& step : found.steps) centred[step.at - 1] = 0;
    double squares = 0;
    for (const double difference : centred) squares += difference * difference;
    found.doubt = std::sqrt(squares);
  }
  return found;
}

}  // namespace holdfast::stats
