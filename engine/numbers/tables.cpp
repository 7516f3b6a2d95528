#include <holdfast/numbers/tables.hpp>

#include <algorithm>
#include <cmath>

#include <holdfast/base/regex.hpp>
#include <holdfast/base/text.hpp>
#include <holdfast/numbers/cells.hpp>
#include <holdfast/numbers/digits.hpp>
#include <holdfast/numbers/labels.hpp>
#include <holdfast/numbers/unit_words.hpp>
#include <holdfast/numbers/units.hpp>

namespace holdfast::numbers {
namespace {

bool is_rule(const ScannedLine& line) {
  return line.numbers.empty() && !trim(line.text).empty() && clean_label(line.text).empty();
}

/// A row that has nothing to show must not be taken for the header of the rows below it.
bool is_row_without_result(const ScannedLine& line) {
  static const Regex excuse(R"((?i)[\s|,;](-+|n/?a|fail(ed)?|error|skip(ped)?|timeout|timed out)[\s|]*$)");
  return line.numbers.empty() && excuse.found_in(line.text);
}

bool is_parameter(std::string_view column) {
  constexpr std::string_view names =
      " # n id run round trial step epoch size length len level depth batch threads workers jobs cores procs "
      "clients connections concurrency ";
  return !column.empty() && contains(names, " " + lower(column.substr(0, column.find(" ("))) + " ");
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

/// The row's measurements with their labels; none if it reads as a sentence rather than a row.
std::optional<std::vector<Number>> read_row(const ScannedLine& row, const Header& header) {
  const auto cells = header.fit(row);
  if (!cells) return std::nullopt;
  std::string name;
  std::vector<Number> found;
  for (const auto& cell : *cells) {
    const auto text = cell.in(row.text);
    auto numbers = numbers_in_cell(text);
    const bool worded = numbers.empty() || !clean_label(text.substr(0, numbers[0].begin)).empty();
    const bool keyed =
        !numbers.empty() && text.substr(0, numbers[0].begin).find_first_of(":=") != std::string_view::npos;
    const bool last = &cell == &cells->back();
    if (found.empty() && !last &&
        (worded ? !keyed || !contains(text, ": ")
                : numbers[0].whole() && is_parameter(cell.column) && name.empty())) {
      if (const auto part = clean_label(text); !part.empty()) name += (name.empty() ? "" : " ") + part;
      continue;
    }
    if (!numbers.empty() && (worded || cell.column.empty()) && !header.delimited()) return std::nullopt;
    for (auto& number : numbers) {
      for (auto* offset : {&number.begin, &number.digits_end, &number.end}) *offset += cell.begin;
      number.label = join({shorten(name, 300), cell.column}, name.empty() || cell.column.empty() ? "" : ":");
      if (number.label.empty()) number.label = "value";
      if (number.unit.empty()) number.unit = unit_in_label(cell.column);
      found.push_back(std::move(number));
    }
  }
  // "p50:   37 ms" has a label of its own, whatever stands above it.
  const bool labelled =
      found.size() == 1 && trim(std::string_view(row.text).substr(0, found[0].begin)).ends_with(':');
  if (found.empty() || (labelled && cells->size() == 2)) return std::nullopt;
  return found;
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
  for (; at < lines.size(); ++at) {
    if (is_rule(lines[at]) || is_row_without_result(lines[at])) continue;
    auto numbers = read_row(lines[at], header);
    if (!numbers) break;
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
