#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/base/text.hpp"
#include "engine/numbers/digits.hpp"
#include "engine/numbers/text/labels.hpp"
#include "engine/numbers/unit_words.hpp"
#include <holdfast/base/regex.hpp>
#include <holdfast/numbers/units.hpp>

namespace holdfast::numbers {
namespace {

using Cells = std::vector<Cell>;

std::string_view delimiter_of(std::string_view header) {
  for (const std::string_view mark : {"|", "│", "┃", "║", "\t"}) {
    if (contains(trim(header), mark)) return mark == "┃" ? "│" : mark;
  }
  for (const std::string_view mark : {";", ","}) {
    if (contains(header, mark) && !contains(header, std::string(mark) + " ")) return mark;
  }
  return std::ranges::count(header, ',') > 1 ? ", " : "";
}

Cells cells_between(std::string_view text, std::string_view delimiter) {
  Cells cells;
  for (std::size_t at = 0; at <= text.size() && cells.size() < widest_header;) {
    const bool quoted = char_at(text, at) == '"';
    const auto end = std::min(text.find(delimiter, quoted ? text.find('"', at + 1) : at), text.size());
    auto content = trim(text.substr(at, end - at));
    if (quoted && content.size() > 1 && content.ends_with('"'))
      content = content.substr(1, content.size() - 2);
    const auto begin = static_cast<std::size_t>(content.data() - text.data());
    cells.push_back({begin, begin + content.size()});
    at = end + delimiter.size();
  }
  return cells;
}

/// Each number as a cell of its own, however narrow the gaps: a wide value can eat its padding.
Cells cells_around_numbers(const ScannedLine& row) {
  Cells cells;
  for (std::size_t index = 0; index <= row.numbers.size(); ++index) {
    const auto offset = index == 0 ? 0 : row.numbers[index - 1].end;
    for (const auto& cell : cells_between_gaps(row.before(index), 2)) {
      cells.push_back({offset + cell.begin, offset + cell.end});
    }
    if (index < row.numbers.size()) cells.push_back({row.numbers[index].begin, row.numbers[index].end});
  }
  return cells;
}

Cells named_columns(std::string_view text, Cells cells) {
  for (auto& cell : cells) cell.column = trim(cell.in(text)) == "#" ? "#" : clean_label(cell.in(text));
  return cells;
}

/// One cell to a column, where the header may have none over the rows' names.
std::optional<Cells> fit_by_count(const Cells& columns, Cells cells, const ScannedLine& row) {
  if (columns.empty() || cells.empty()) return std::nullopt;
  const bool named = cells[0].begin < row.numbers[0].begin;
  const std::size_t skipped =
      named && columns[0].begin > cells[0].end && cells.size() > columns.size() ? 1 : 0;
  if (cells.size() != columns.size() + skipped || cells.size() < 2) return std::nullopt;
  for (std::size_t index = 0; index < columns.size(); ++index)
    cells[index + skipped].column = columns[index].column;
  return cells;
}

/// For rows with empty cells: each must stand under exactly one column.
std::optional<Cells> fit_by_position(const Cells& columns, Cells cells) {
  if (cells.size() < 2 || columns.size() < 2 || cells.size() > columns.size() + 1) return std::nullopt;
  auto column = columns.begin();
  for (auto& cell : cells) {
    column = std::find_if(column, columns.end(), [&](const Cell& each) { return each.end > cell.begin; });
    if (column == columns.end()) return std::nullopt;
    if (column->begin >= cell.end) {
      if (&cell == cells.data()) continue;
      return std::nullopt;
    }
    cell.column = column->column;
    if (++column != columns.end() && column->begin < cell.end) return std::nullopt;
  }
  return cells;
}

/// A line that may be a header, cut in each of the ways that its rows might be.
class Header {
 public:
  explicit Header(std::string_view raw) {
    if (raw.size() > widest_header) return;
    delimiter_ = delimiter_of(raw);
    // Python's rich draws the header in heavy lines and the rows in light ones.
    const std::string text = replace_all(raw, "┃", "│");
    if (!delimiter_.empty()) delimited_ = named_columns(text, cells_between(text, delimiter_));
    wide_ = named_columns(text, cells_between_gaps(text, 2));
    // "Parser results  (lower is better)" is a title.
    if (wide_.size() == 2 && wide_[1].in(text).starts_with('(')) wide_.clear();
    words_ = named_columns(text, cells_between_gaps(text, 1));
  }

  /// The row's cells, each with its column's name; none if the row does not fit.
  std::optional<Cells> fit(const ScannedLine& row) const {
    if (!delimiter_.empty()) {
      auto cells = cells_between(row.text, delimiter_);
      if (cells.size() == delimited_.size()) {
        for (std::size_t index = 0; index < cells.size(); ++index)
          cells[index].column = delimited_[index].column;
        return cells;
      }
      if (delimited()) return std::nullopt;
    }
    if (row.numbers.empty() || row.numbers.size() > widest_header) return std::nullopt;
    const auto tight = cells_around_numbers(row);
    if (!evident()) {
      return row.numbers.size() > 1 && words_.size() > 2 ? fit_by_count(words_, tight, row) : std::nullopt;
    }
    const auto wide = cells_between_gaps(row.text, 2);
    const bool gapless = wide.size() < 2 && row.numbers.size() < 2;
    if (gapless) return std::nullopt;
    if (auto cells = fit_by_count(wide_, tight, row)) return cells;
    if (auto cells = fit_by_count(wide_, wide, row)) return cells;
    if (auto cells = fit_by_count(words_, tight, row)) return cells;
    return fit_by_position(wide_, wide);
  }

  /// Whether anything more than single spaces sets its columns apart.
  bool evident() const { return delimited() || wide_.size() > 1; }
  /// Whether its delimiter is one that sentences do not have.
  bool delimited() const { return !delimiter_.empty() && delimiter_ != "\t" && delimiter_ != ", "; }

 private:
  std::string_view delimiter_;
  Cells delimited_;
  Cells wide_;
  Cells words_;
};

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
