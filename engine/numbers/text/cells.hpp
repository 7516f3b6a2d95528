#pragma once
// Cuts a row of a table into the columns of its header.

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/numbers/text/tokens.hpp"

namespace holdfast::numbers {

struct Cell {
  std::size_t begin = 0;
  std::size_t end = 0;
  std::string column{};

  std::string_view in(std::string_view text) const { return text.substr(begin, end - begin); }
};

/// The stretches of `text` between tabs, or between runs of at least `spaces` spaces.
std::vector<Cell> cells_between_gaps(std::string_view text, std::size_t spaces);

/// A line that may be a header, cut in each of the ways that its rows might be.
class Header {
 public:
  explicit Header(std::string_view text);

  /// The row's cells, each with its column's name; none if the row does not fit.
  std::optional<std::vector<Cell>> fit(const ScannedLine& row) const;
  /// Whether anything more than single spaces sets its columns apart.
  bool evident() const { return delimited() || wide_.size() > 1; }
  /// Whether its delimiter is one that sentences do not have.
  bool delimited() const { return !delimiter_.empty() && delimiter_ != "\t" && delimiter_ != ", "; }

 private:
  std::string_view delimiter_;
  std::vector<Cell> delimited_;
  std::vector<Cell> wide_;
  std::vector<Cell> words_;
};

// Whole numbers that say which row a line is, and measure nothing.
/// Whether a label or a column names an input of a benchmark: "n", "size (bytes)", "threads".
bool is_parameter(std::string_view label);

/// Turns the numbers that tell unlabelled rows apart ("size 64: 5 ms", "thread 2 took 5 ms") into text.
void absorb_headings(std::vector<ScannedLine>& lines);

}  // namespace holdfast::numbers
