#include "engine/stats/summary.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

namespace holdfast::stats {

double median(std::span<const double> values) {
  std::vector<double> copy(values.begin(), values.end());
  const auto middle = copy.begin() + static_cast<std::ptrdiff_t>(copy.size() / 2);
  std::nth_element(copy.begin(), middle, copy.end());
  return copy.size() % 2 == 1 ? *middle : *std::max_element(copy.begin(), middle) / 2 + *middle / 2;
}

Summary summarise(std::span<const double> values) {
  const auto [min, max] = std::minmax_element(values.begin(), values.end());
  Summary summary{.median = median(values), .min = *min, .max = *max};
  const double spread = exceeds(*max, *min) ? (*max - *min) / std::abs(summary.median) : 0;
  if (std::isfinite(spread)) summary.spread = spread;
  return summary;
}

Stability classify(const Summary& summary, double tolerance) {
  if (summary.spread == 0) return Stability::constant;
  return !summary.spread || exceeds(*summary.spread, tolerance) ? Stability::unstable : Stability::stable;
}

std::string_view name_of(Stability stability) {
  constexpr std::array names{"constant", "stable", "unstable"};
  return names.at(static_cast<std::size_t>(stability));
}

bool exceeds(double a, double b) { return a - b > 1e-14 * std::min(std::abs(a), std::abs(b)); }

}  // namespace holdfast::stats
