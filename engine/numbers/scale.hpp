#pragma once

#include <string>

namespace holdfast::numbers {

/// The unit that a value is read in: 1234567 ns is 1.235 ms. Only very long and very short times change
/// theirs.
struct ShownUnit {
  double divisor = 1;
  std::string unit{};
  /// "n/a" if the value is not finite.
  std::string written(double value) const;
};
ShownUnit scale_for(double value, const std::string& unit);

}  // namespace holdfast::numbers
