#include "engine/report/costs.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

namespace holdfast::report {
namespace {

/// How many times, up to three, the value must be divided by 1000 to have three digits.
std::size_t thousands_in(double value) {
  std::size_t steps = 0;
  while (steps < 3 && value >= 999.5 * std::pow(1000, steps)) ++steps;
  return steps;
}

std::string three_digits(double value, std::size_t thousands) {
  const double scaled = value / std::pow(1000, thousands);
  return scaled >= 999.5 || scaled < 0.0005 ? fmt::format("{:.0f}", scaled) : fmt::format("{:.3g}", scaled);
}

}  // namespace

std::string short_count(double count) {
  constexpr std::array suffixes{"", "k", "M", "G"};
  return three_digits(count, thousands_in(count)) + suffixes.at(thousands_in(count));
}

std::string cost_change(double base, double head, std::string_view unit) {
  if (unit != "ns")
    return fmt::format("{} → {}{}{}", short_count(base), short_count(head), unit == "%" ? "" : " ", unit);
  constexpr std::array units{"ns", "µs", "ms", "s"};
  const auto thousands = thousands_in(std::max(base, head));
  return fmt::format("{} → {} {}", three_digits(base, thousands), three_digits(head, thousands),
                     units.at(thousands));
}

}  // namespace holdfast::report
