#pragma once
// Whether a comma or a point marks the decimals is a property of the whole output.

#include <string>
#include <string_view>
#include <vector>

#include "engine/numbers/lines.hpp"

namespace holdfast::numbers {

/// What the numbers that can be read in only one way show about the others.
class Notation {
 public:
  Notation(const std::vector<Line>& lines, DecimalMark stated);

  /// `text`, byte for byte, with its numbers in the form that scan_digits() reads.
  std::string with_decimal_points(std::string_view text) const;
  /// How else a number could be meant, given its digits as with_decimal_points() left them.
  Ambiguity ambiguity_of(std::string_view digits, std::string_view unit) const;
  bool uses_comma() const;
  bool may_have_decimal_comma() const { return decimal_comma_ || pair_as_value_; }

 private:
  void note(std::string_view line);

  DecimalMark stated_;
  bool decimal_comma_ = false;
  bool point_groups_ = false;
  bool decimal_point_ = false;  ///< or commas between thousands, which comes to the same
  bool pair_as_value_ = false;  ///< "score: 1204,50" may be one number or two
};

}  // namespace holdfast::numbers
