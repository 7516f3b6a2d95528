#pragma once
// What a unit measures, and on what scale.

#include <string>
#include <string_view>

namespace holdfast::numbers {

struct Measure {
  /// "time", "size", "" for a plain count, or else the unit's own word; a rate is two of them: "size/time".
  std::string dimension{};
  /// One of the unit is `times / per` nanoseconds, bytes or things. Two factors keep decimal scales exact.
  double times = 1;
  double per = 1;
  bool known = false;       ///< surely a unit, and not just a word that follows a number
  bool bytes = false;       ///< a size counted in bytes
  bool maybe_bits = false;  ///< "Mb": bits by the standard, yet often written for bytes
};

Measure measure_of(std::string_view unit);

}  // namespace holdfast::numbers
