#include "engine/numbers/scale.hpp"

#include <cmath>

#include <holdfast/numbers/units.hpp>

namespace holdfast::numbers {

std::string ShownUnit::written(double value) const {
  return std::isfinite(value) ? format_quantity(value / divisor, unit) : "n/a";
}

ShownUnit scale_for(double value, const std::string& unit) {
  // From 0.1 to four digits is read at a glance, and is what the harness printed.
  const double size = std::abs(value);
  if ((size >= 0.1 && size < 10'000) || !is_time(unit)) return {.unit = unit};
  const std::string per = unit.substr(std::min(unit.find('/'), unit.size()));
  for (const char* other : {"s", "ms", "µs", "ns"}) {
    const double divisor = convert(1, other, unit).value_or(0);
    if (divisor > 0 && size >= divisor)
      return {.divisor = divisor, .unit = divisor == 1 ? unit : other + per};
  }
  return {.unit = unit};
}

}  // namespace holdfast::numbers
