#pragma once
// Finds a number's unit in the text around it.

#include <string>
#include <string_view>

namespace holdfast::numbers {

/// The unit that `rest`, the text after a number's digits, starts with: a view into it, empty if none.
std::string_view unit_after(std::string_view rest);
/// The same for one in brackets: "[ms]", "(MB/s)".
std::string_view bracketed_unit_after(std::string_view rest);

/// The unit that a label, a column's header or a JSON key states: "size (kbytes)", "p50_ms", "Requests/sec".
std::string unit_in_label(std::string_view label);

// What a unit measures, and on what scale.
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
