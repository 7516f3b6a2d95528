#pragma once

#include <optional>
#include <span>
#include <string_view>

namespace holdfast::stats {

struct Summary {
  double median = 0;
  double min = 0;
  double max = 0;
  std::optional<double> spread{};  ///< range over median; none if the values vary around a median of zero
};

enum class Stability { constant, stable, unstable };

/// `values` is not empty.
double median(std::span<const double> values);
Summary summarise(std::span<const double> values);
Stability classify(const Summary& summary, double tolerance);
std::string_view name_of(Stability stability);

/// Whether `a` is above `b` by more than the error of binary fractions, so that 0.1 + 0.2 does not exceed
/// 0.3.
bool exceeds(double a, double b);

}  // namespace holdfast::stats
