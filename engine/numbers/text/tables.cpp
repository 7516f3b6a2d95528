#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/base/text.hpp"
#include "engine/numbers/digits.hpp"
#include "engine/numbers/text/cells.hpp"
#include "engine/numbers/text/labels.hpp"
#include "engine/numbers/text/masking.hpp"
#include "engine/numbers/unit_words.hpp"
#include <holdfast/base/regex.hpp>
#include <holdfast/numbers/units.hpp>

namespace holdfast::numbers {
namespace {

bool is_rule(const ScannedLine& line) {
  return line.numbers.empty() && !trim(line.text).empty() && clean_label(line.text).empty();
}

bool stands_for_no_result(std::string_view text) {
  static const Regex excuse(
      R"((?i)(^|[\s|,;])(-+|n/?a|fail(ed)?|error|skip(ped)?|timeout|timed out)[\s|]*$)");
  return excuse.found_in(text);
}

/// A row that has nothing to show must not be taken for the header of the rows below it.
bool is_row_without_result(const ScannedLine& line) {
  return line.numbers.empty() && stands_for_no_result(line.text);
}

bool is_round(double value) {
  int exponent = 0;
  return value >= 1 &&
         (std::frexp(value, &exponent) == 0.5 || std::pow(10, std::round(std::log10(value))) == value);
}

/// "type  16 bytes  64 bytes" over a row in another unit: round, rising sizes or counts name the columns.
bool is_numeric_header(const ScannedLine& line, const ScannedLine& next) {
  const auto& numbers = line.numbers;
  if (numbers.size() < 2 || next.numbers.size() != numbers.size() || contains(line.text, ":")) return false;
  for (std::size_t index = 0; index < numbers.size(); ++index) {
    const auto& number = numbers[index];
    const bool worded = !number.unit.empty() || is_letter(char_at(line.text, number.end + 1));
    if (!worded || !number.whole() || !is_round(number.value) || is_time(number.unit)) return false;
    if (convert(1, next.numbers[index].unit, number.unit)) return false;
    if (index > 0 && number.unit == numbers[index - 1].unit && number.value <= numbers[index - 1].value)
      return false;
  }
  return cells_between_gaps(line.text, 2).size() >= numbers.size();
}

std::vector<Number> numbers_in_cell(std::string_view text) {
  if (auto number = lone_number(text)) return {std::move(*number)};
  return scan_line(text).numbers;
}

struct Content {
  const Cell* cell;
  std::string_view text;
  std::vector<Number> numbers;

  /// Whether words come before any number in it.
  bool worded() const {
    return !clean_label(numbers.empty() ? text : text.substr(0, numbers[0].begin)).empty();
  }
};

/// "Fib 10" can name a row, and so can "4" under "threads"; "mean 3.2 ms" and "runs: 5" cannot.
bool names_row(const Content& content, const Header& header) {
  if (content.numbers.empty()) return true;
  const auto& number = content.numbers[0];
  if (!content.worded()) return number.whole() && is_parameter(content.cell->column);
  return header.delimited() || (number.whole() && !contains(content.text, ": "));
}

/// Takes out the cells that name the row: those before its first measurement, or else the last one.
std::string take_row_name(std::vector<Content>& contents, const Header& header) {
  const auto first = std::find_if(contents.begin(), contents.end() - 1,
                                  [&](const Content& content) { return !names_row(content, header); });
  std::vector<std::string> parts;
  for (auto content = contents.begin(); content != first; ++content) {
    if (!parts.empty() && stands_for_no_result(content->text)) continue;
    if (auto part = clean_label(content->text); !part.empty()) parts.push_back(std::move(part));
  }
  contents.erase(contents.begin(), first);
  if (parts.empty() && contents.size() > 1 && contents.back().worded() &&
      names_row(contents.back(), header)) {
    parts.push_back(clean_label(contents.back().text));
    contents.pop_back();
  }
  return shorten(join(parts, " "), 300);
}

/// The row's measurements with their labels; none if it reads as a sentence rather than a row.
std::optional<std::vector<Number>> read_row(const ScannedLine& row, const Header& header) {
  const auto cells = header.fit(row);
  if (!cells) return std::nullopt;
  std::vector<Content> contents;
  for (const auto& cell : *cells) {
    const auto text = cell.in(row.text);
    if (!text.empty()) contents.push_back({&cell, text, numbers_in_cell(text)});
  }
  // "p50:   37 ms" has a label of its own, whatever stands above it.
  if (contents.empty() || (cells->size() == 2 && contents[0].text.ends_with(':'))) return std::nullopt;

  const auto name = take_row_name(contents, header);
  std::vector<Number> found;
  for (auto& content : contents) {
    const auto& column = content.cell->column;
    if (!content.numbers.empty() && (content.worded() || column.empty()) && !header.delimited())
      return std::nullopt;
    for (auto& number : content.numbers) {
      for (auto* offset : {&number.begin, &number.digits_end, &number.end}) *offset += content.cell->begin;
      number.label = join({name, column}, name.empty() || column.empty() ? "" : ":");
      if (number.label.empty()) number.label = "value";
      if (number.unit.empty()) number.unit = unit_in_label(column);
      found.push_back(std::move(number));
    }
  }
  return found.empty() ? std::nullopt : std::optional(std::move(found));
}

/// Labels the rows under `lines[top]`, and returns the index of the first line that is not one of them.
std::size_t label_rows(std::vector<ScannedLine>& lines, std::size_t top) {
  std::size_t at = top + 1;
  while (at < lines.size() && at < top + 3 && is_rule(lines[at])) ++at;
  if (at == lines.size() || (lines[at].numbers.empty() && !is_row_without_result(lines[at]))) return top + 1;
  if (!lines[top].numbers.empty() && !is_numeric_header(lines[top], lines[at])) return top + 1;
  if (clean_label(lines[top].text).empty() || trim(lines[top].text).ends_with(':')) return top + 1;

  const Header header(lines[top].text);
  // Any sentence has words: with only single spaces to go by, it takes two rows to make a table.
  if (!header.evident() && (at + 1 == lines.size() || !read_row(lines[at + 1], header))) return top + 1;
  for (bool after_gap = false; at < lines.size(); ++at) {
    if (trim(lines[at].text).find_first_not_of(",;") == std::string_view::npos) {
      after_gap = true;
      continue;
    }
    if (is_rule(lines[at]) || is_row_without_result(lines[at])) continue;
    auto numbers = read_row(lines[at], header);
    // A blank line may part groups of rows; a label and one number after it are more likely a summary.
    if (!numbers || (std::exchange(after_gap, false) && numbers->size() < 2 && !header.delimited())) break;
    lines[at].numbers = std::move(*numbers);
    lines[top].numbers.clear();
  }
  return at;
}

}  // namespace

void label_tables(std::vector<ScannedLine>& lines) {
  for (std::size_t top = 0; top < lines.size();) top = label_rows(lines, top);
}

}  // namespace holdfast::numbers
