// Quantities, durations and fractions as people type them. A line feed separates a quantity from a second
// unit.
#include "invariants.hpp"

using namespace holdfast;
using namespace holdfast::numbers;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const auto lines = split(fuzz::as_text(data, size), '\n');
  const auto text = lines.front();
  if (const auto duration = parse_duration(text)) INVARIANT(duration->count() > 0 && duration->count() < 1e9);
  if (const auto fraction = parse_fraction(text)) INVARIANT(*fraction >= 0 && std::isfinite(*fraction));
  const auto quantity = parse_quantity(text);
  if (!quantity) {
    INVARIANT(!quantity.error().empty());
    return 0;
  }
  INVARIANT(std::isfinite(quantity->value));
  if (std::abs(quantity->value) < 1e300 && std::abs(quantity->value) > 1e-300 && size < 150) {
    const auto again = parse_quantity(format_quantity(quantity->value, quantity->unit));
    INVARIANT(again && again->unit == quantity->unit);
    INVARIANT(std::abs(again->value - quantity->value) <= 1e-3 * std::abs(quantity->value));
  }

  const auto other = lines.back();
  const auto there = convert(1, quantity->unit, other);
  INVARIANT(there.has_value() == convert(1, other, quantity->unit).has_value());
  if (there) {
    INVARIANT(*there > 0 && std::abs(*convert(*there, other, quantity->unit) - 1) < 1e-9);
    INVARIANT(better_by_unit(quantity->unit) == better_by_unit(other));
  }
  return 0;
}
