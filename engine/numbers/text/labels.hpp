#pragma once
// Names the numbers of lines, from the table or the words around them.

#include <string>
#include <string_view>
#include <vector>

#include "engine/numbers/text/tokens.hpp"

namespace holdfast::numbers {

/// `text` as a name: without padding, leaders, bullets or a trailing ":" or "=". Empty if it has no word.
std::string clean_label(std::string_view text);

/// Whether it ends in ":" or "=", and so announces a value.
bool ends_as_key(std::string_view text);

/// What is left of a line once its numbers, its padding and the lengths of its rules are gone.
std::string mask_of(const ScannedLine& line);

/// Whether a label or a column names an input of a benchmark: "n", "size (bytes)", "threads".
bool is_parameter(std::string_view label);

/// Labels the numbers of rows under a header `row:column`. Those in headers and rows' names become text.
void label_tables(std::vector<ScannedLine>& lines);

/// Turns the numbers that tell unlabelled rows apart ("size 64: 5 ms", "thread 2 took 5 ms") into text.
void absorb_headings(std::vector<ScannedLine>& lines);

/// Labels each number that has none yet.
void label_by_words(std::vector<ScannedLine>& lines);

// What differs from run to run without being a measurement: dates, clock times and memory addresses.
constexpr char hidden_mark = '\x03';

/// `text` with each byte of those replaced by hidden_mark. An elapsed time such as 1:02.50 stays.
std::string hide_moments(std::string_view text);

}  // namespace holdfast::numbers
