#include "engine/numbers/text/cells.hpp"

#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/numbers/digits.hpp"
#include "engine/numbers/text/labels.hpp"

namespace holdfast::numbers {
namespace {

using Cells = std::vector<Cell>;

constexpr std::size_t widest_header = 4096;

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

}  // namespace

std::vector<Cell> cells_between_gaps(std::string_view text, std::size_t spaces) {
  Cells cells;
  for (auto at = text.find_first_not_of(" \t"); at != std::string_view::npos;) {
    const auto end = std::min(text.find_first_of(" \t", at), text.size());
    const auto gap = cells.empty() ? "\t" : text.substr(cells.back().end, at - cells.back().end);
    if (gap.size() >= spaces || contains(gap, "\t")) cells.push_back({at, end});
    cells.back().end = end;
    at = cells.size() < widest_header ? text.find_first_not_of(" \t", end) : std::string_view::npos;
  }
  return cells;
}

Header::Header(std::string_view raw) {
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

std::optional<std::vector<Cell>> Header::fit(const ScannedLine& row) const {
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

}  // namespace holdfast::numbers
