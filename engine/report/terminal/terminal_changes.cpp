// The table of what changed against the base.
#include <algorithm>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/report/terminal/terminal_parts.hpp"
#include "engine/report/writers/change_table.hpp"

namespace holdfast::writers {
namespace {

std::vector<std::string> change_cells(const wording::ChangeRow& row, bool with_promise,
                                      const TerminalStyle& style) {
  std::vector<std::string> cells{
      shorten(terminal_line(row.name), 70), terminal_line(row.base), terminal_line(row.head),
      row.stands_out ? tinted(row.change, Tint::bold, style) : row.change, row.interval};
  if (row.number == nullptr) return cells;
  cells.push_back(row.allocations);
  cells.push_back(style.verbose ? row.pairs : "");
  cells.push_back(style.verbose ? sparkline(row.number->samples) : "");
  cells.push_back(tinted(with_promise && !row.number->promise.empty()
                             ? fmt::format("{} ({})", row.standing, terminal_line(row.number->promise))
                             : row.standing,
                         row.movement == report::Movement::allowed ? Tint::yellow : tint_of(row.verdict),
                         style));
  return cells;
}

/// What several rows all promise is said once, below them. Empty if they differ.
std::string shared_promise(const std::vector<wording::ChangeRow>& rows) {
  if (rows.size() < 2) return "";
  const std::string& first = rows.front().number->promise;
  const auto alike = [&](const auto& row) { return row.number == nullptr || row.number->promise == first; };
  return std::ranges::all_of(rows, alike) ? first : "";
}

}  // namespace

std::string changes_block(const wording::ChangeTable& table, const TerminalStyle& style) {
  if (table.shown.empty() && table.folded.empty()) return "";
  auto listed = table.open_rows();
  if (style.verbose)
    listed.insert(listed.end() - (table.mean ? 1 : 0), table.folded.begin(), table.folded.end());
  const bool has_allocations =
      std::ranges::any_of(listed, [](const auto& row) { return !row.allocations.empty(); });
  std::vector<std::vector<std::string>> rows{{"number", "base", "head", "change", "interval",
                                              has_allocations ? "allocs" : "", style.verbose ? "pairs" : "",
                                              style.verbose ? "head's runs" : "", "verdict"}};
  if (table.shown.empty() && !style.verbose) rows.front() = {"", "", "", "change"};
  for (auto& cell : rows.front()) cell = tinted(cell, Tint::dim, style);
  const std::string promise = shared_promise(listed);
  for (const auto& row : listed) rows.push_back(change_cells(row, promise.empty(), style));

  std::string text = table.headline.empty() ? "" : fmt::format("  {}\n", table.headline);
  if (!listed.empty()) text += align_columns(rows, "  ");
  if (!style.verbose && !table.folded.empty())
    text += fmt::format("  not shown: {} (--verbose lists them)\n", table.folded_counts);
  std::vector<std::string> remarks{promise.empty() ? "" : "promised: " + terminal_line(promise),
                                   wording::legend(listed)};
  std::erase(remarks, "");
  return remarks.empty() ? text : text + fmt::format("  {}\n", tinted(join(remarks, "; "), Tint::dim, style));
}

}  // namespace holdfast::writers
