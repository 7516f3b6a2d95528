#pragma once
// A number's unit is often stated apart from it: in its label, or in a heading before or above it.

#include <string>
#include <string_view>

#include "engine/numbers/extract.hpp"
#include "engine/numbers/text/tokens.hpp"

namespace holdfast::numbers {

/// Is given a stream's lines in order, before they are scanned. Under "sec/op", 1.25m is no minutes.
class SiPrefixes {
 public:
  /// The line with "ms" in place of such a prefix.
  std::string spelt_out(std::string line);

 private:
  bool in_seconds_ = false;
};

/// Is given a stream's lines in order, once their numbers are labelled.
class StatedUnits {
 public:
  void enter(const ScannedLine& line);
  /// The number at `index` in the line entered last, named by its label.
  Reading reading_of(const ScannedLine& line, std::size_t index) const;

 private:
  std::string of_section_;  ///< "Latency (ms):", for the statistics below it
  std::string of_column_;   ///< "│ B/op │", for the values with a ± below it
  std::string of_line_;     ///< "clat (usec): min=3, max=9"
  bool after_heading_ = false;
};

/// "clat: avg" for "clat (usec): avg"; empty if the label has no unit in brackets.
std::string without_bracketed_unit(std::string_view label);

}  // namespace holdfast::numbers
