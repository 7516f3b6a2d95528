#pragma once
// Tells the measurements in a line from the digits in its names.

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace holdfast::numbers {

struct Number {
  std::size_t begin = 0;
  std::size_t digits_end = 0;
  std::size_t end = 0;  ///< after its unit
  double value = 0;     ///< not finite for "nan" and "inf"
  double step = 0;
  std::string unit{};
  std::string label{};     ///< given later, from the words or the table around it
  bool bracketed = false;  ///< its unit is, as in "16.8 [ms]"

  bool whole() const { return step == 1; }
};

struct ScannedLine {
  std::string text{};  ///< with its moments hidden
  std::vector<Number> numbers{};

  /// The text between number `index` and the one before it; with index == numbers.size(), the tail.
  std::string_view before(std::size_t index) const;
  bool needs_labels() const { return !numbers.empty() && numbers[0].label.empty(); }
};

ScannedLine scan_line(std::string_view raw);

/// The number, with any unit, that is all of `text`: "37 ms", "1,5", "nan".
std::optional<Number> lone_number(std::string_view text);

struct Cell {
  std::size_t begin = 0;
  std::size_t end = 0;
  std::string column{};

  std::string_view in(std::string_view text) const { return text.substr(begin, end - begin); }
};

/// The most cells that are cut from a line, and the most bytes that a table's header may have.
constexpr std::size_t widest_header = 4096;

/// The stretches of `text` between tabs, or between runs of at least `spaces` spaces.
std::vector<Cell> cells_between_gaps(std::string_view text, std::size_t spaces);

/// Whether the text between two numbers makes them a value and its error, or the ends of a range.
bool is_plus_minus(std::string_view between);
bool is_range_mark(std::string_view between);

/// The length of the letter, digit or underscore at `at`, in any script written with spaces; else 0.
std::size_t word_char_at(std::string_view text, std::size_t at);

}  // namespace holdfast::numbers
