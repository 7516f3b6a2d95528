#pragma once
// Whole numbers that say which row a line is, and measure nothing.

#include <string_view>
#include <vector>

#include <holdfast/numbers/tokens.hpp>

namespace holdfast::numbers {

/// Whether a label or a column names an input of a benchmark: "n", "size (bytes)", "threads".
bool is_parameter(std::string_view label);

/// Turns the numbers that tell unlabelled rows apart ("size 64: 5 ms", "thread 2 took 5 ms") into text.
void absorb_headings(std::vector<ScannedLine>& lines);

}  // namespace holdfast::numbers
