#include "engine/report/terminal/terminal_parts.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <map>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/report/rules.hpp"
#include "engine/report/writers/wording.hpp"

namespace holdfast::writers {
namespace {

using TextRows = std::vector<std::vector<std::string>>;

constexpr int most_findings_of_a_rule = 8;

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

std::string judgement_of(const report::Number& number, const TerminalStyle& style) {
  if (!number.verdict)
    return number.is_unstable() ? tinted("unstable", Tint::yellow, style) : number.stability;
  const std::string word = number.promise.empty() ? number.stability
                                                  : fmt::format("{} ({})", report::name_of(*number.verdict),
                                                                terminal_line(number.promise));
  return tinted(word, tint_of(*number.verdict), style);
}

std::vector<std::string> repetition_row(const report::Number& number, const TerminalStyle& style) {
  const auto scale = wording::scale_for(number.median, terminal_line(number.unit));
  const bool constant = number.min == number.max;
  return {shorten(terminal_line(number.name), 70),
          number.line == 0 ? "" : fmt::format("{}{}", number.stream == "stderr" ? "err:" : "", number.line),
          scale.written(number.median),
          constant ? ""
                   : fmt::format("{} to {}", wording::quantity(number.min / scale.divisor, ""),
                                 wording::quantity(number.max / scale.divisor, "")),
          number.spread ? percent(*number.spread) : "around 0",
          constant ? "" : sparkline(number.samples),
          judgement_of(number, style)};
}

std::string one_finding(const report::Finding& finding, const TerminalStyle& style, bool places) {
  constexpr std::array tints{Tint::dim, Tint::yellow, Tint::red};
  const std::string label = fmt::format("{}:", report::name_of(finding.level));
  std::string text =
      fmt::format("  {} {}\n", tinted(label, tints.at(static_cast<std::size_t>(finding.level)), style),
                  terminal_line(finding.message));
  // A cause is of no use without its line.
  if ((places || finding.is(report::rules::regression_cause)) && finding.level != report::Level::note &&
      !finding.place.file.empty()) {
    const std::string place = fmt::format("at {}:{} [{}]", terminal_line(finding.place.file),
                                          std::max(finding.place.line, 1), terminal_line(finding.rule));
    text += fmt::format("    {}\n", tinted(place, Tint::dim, style));
  }
  const std::string detail = printable(finding.detail);
  const bool is_diff = wording::is_diff(detail);
  for (const auto line : split_lines(detail)) {
    const bool changed = is_diff && (line.starts_with('-') || line.starts_with('+'));
    const std::string shown = shorten(line, 400);
    text +=
        fmt::format("      {}\n",
                    changed ? tinted(shown, line.starts_with('-') ? Tint::red : Tint::green, style) : shown);
  }
  return finding.next.empty() ? text : text + fmt::format("    → {}\n", terminal_line(finding.next));
}

}  // namespace

std::string tinted(std::string_view text, Tint tint, const TerminalStyle& style) {
  constexpr std::array codes{1, 2, 31, 32, 33};
  if (!style.colour || text.empty()) return std::string(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", codes.at(static_cast<std::size_t>(tint)), text);
}

Tint tint_of(report::Verdict verdict) {
  constexpr std::array tints{Tint::dim, Tint::green, Tint::yellow, Tint::red, Tint::red};
  return tints.at(static_cast<std::size_t>(verdict));
}

std::string terminal_line(std::string_view text) {
  return replace_all(replace_all(printable(text), "\n", " "), "\t", " ");
}

std::string sparkline(const std::vector<double>& samples) {
  constexpr std::array bars{"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  if (samples.empty()) return "";
  const auto [lowest, highest] = std::minmax_element(samples.begin(), samples.end());
  const std::size_t cells = std::min<std::size_t>(samples.size(), 16);
  std::string line;
  for (std::size_t cell = 0; cell < cells; ++cell) {
    const auto edge = [&](std::size_t at) {
      return samples.begin() + static_cast<std::ptrdiff_t>(at * samples.size() / cells);
    };
    const double height = (*std::max_element(edge(cell), edge(cell + 1)) - *lowest) / (*highest - *lowest);
    line += bars.at(std::isfinite(height) ? static_cast<std::size_t>(std::lround(height * 7)) : 0);
  }
  return line;
}

std::string align_columns(const std::vector<std::vector<std::string>>& rows, const std::string& indent) {
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i)
      widths[i] = std::max(widths[i], display_width(strip_ansi(row[i])));
  }
  std::string text;
  for (const auto& row : rows) {
    std::string line = indent;
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (widths[i] != 0) line.append(row[i]).append(widths[i] + 2 - display_width(strip_ansi(row[i])), ' ');
    }
    text.append(line, 0, line.find_last_not_of(' ') + 1).push_back('\n');
  }
  return text;
}

std::string headed_table(TextRows rows, const TerminalStyle& style, std::size_t most_rows) {
  if (rows.size() < 2) return "";
  const std::size_t hidden = style.verbose ? 0 : rows.size() - std::min(rows.size(), most_rows + 1);
  rows.resize(rows.size() - hidden);
  for (auto& cell : rows.front()) cell = tinted(cell, Tint::dim, style);
  return align_columns(rows, "  ") +
         (hidden != 0 ? fmt::format("  and {} more (--verbose lists them)\n", hidden) : "");
}

std::string changes_block(const wording::ChangeTable& table, const TerminalStyle& style) {
  if (table.shown.empty() && table.folded.empty()) return "";
  auto listed = table.open_rows();
  if (style.verbose)
    listed.insert(listed.end() - (table.mean ? 1 : 0), table.folded.begin(), table.folded.end());
  const bool has_allocations =
      std::ranges::any_of(listed, [](const auto& row) { return !row.allocations.empty(); });
  TextRows rows{{"number", "base", "head", "change", "interval", has_allocations ? "allocs" : "",
                 style.verbose ? "pairs" : "", style.verbose ? "head's runs" : "", "verdict"}};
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

std::string numbers_block(const report::CheckResult& check, const TerminalStyle& style, bool judged_only) {
  std::vector<const report::Number*> listed;
  for (const auto& number : check.numbers) {
    if (number.comparison ||
        (number.measured == false && !number.max_limit && !number.min_limit && !style.verbose))
      continue;
    const bool has_rule = !number.promise.empty();
    if (style.verbose || has_rule || (!number.is_constant() && (number.verdict || !judged_only)))
      listed.push_back(&number);
  }
  std::ranges::stable_sort(listed, std::greater{}, [](const report::Number* number) {
    return std::pair(number->verdict, number->spread.value_or(std::numeric_limits<double>::max()));
  });

  const bool has_lines = std::ranges::any_of(listed, [](const auto* number) { return number->line != 0; });
  TextRows rows{{"number", has_lines ? "line" : "", "median", "range", "spread", "runs", "verdict"}};
  for (const auto* number : listed) rows.push_back(repetition_row(*number, style));
  return headed_table(std::move(rows), style);
}

std::string tests_block(const report::CheckResult& check, const TerminalStyle& style) {
  TextRows rows{{"result", "failed", "rate (95%)", "test"}};
  for (const auto& test : check.tests) {
    if (test.failed == 0 && !style.verbose) continue;
    const bool is_tolerated = test.excused || test.verdict == report::Verdict::inconclusive;
    const Tint tint = test.failed == 0 ? Tint::green : is_tolerated ? Tint::yellow : Tint::red;
    const std::string standing = wording::test_standing(test);
    rows.push_back({tinted(terminal_line(test.result), tint, style),
                    fmt::format("{} of {}", test.failed, test.failed + test.passed),
                    wording::failure_rate(test),
                    shorten(terminal_line(test.id), 200) + (standing.empty() ? "" : " (" + standing + ")")});
  }
  return headed_table(std::move(rows), style);
}

std::string facts_block(const report::CheckResult& check) {
  TextRows rows;
  for (const auto& fact : check.facts) rows.push_back({terminal_line(fact.label), terminal_line(fact.value)});
  return align_columns(rows, "  ");
}

std::string tables_block(const report::CheckResult& check, const TerminalStyle& style) {
  std::vector<std::string> blocks;
  for (const auto& table : check.tables) {
    TextRows rows{table.columns};
    rows.insert(rows.end(), table.rows.begin(), table.rows.end());
    for (auto& row : rows) std::transform(row.begin(), row.end(), row.begin(), terminal_line);
    blocks.push_back(
        (table.title.empty() ? "" : tinted(terminal_line(table.title), Tint::bold, style) + "\n") +
        headed_table(std::move(rows), style));
  }
  return join(blocks, "\n");
}

std::string controls_block(const report::CheckResult& check, const TerminalStyle& style) {
  TextRows rows;
  for (const auto& control : check.controls) {
    rows.push_back({control.passed ? tinted("pass", Tint::green, style) : tinted("FAIL", Tint::red, style),
                    terminal_line(control.name), terminal_line(control.detail)});
  }
  return rows.empty() ? "" : tinted("CONTROL", Tint::bold, style) + "\n" + align_columns(rows, "  ");
}

std::string findings_block(const report::CheckResult& check, const TerminalStyle& style, bool in_gate) {
  std::vector<report::Finding> findings;
  if (style.verbose) {
    findings = check.findings;
  } else {
    for (auto& folded : wording::fold_findings(check)) findings.push_back(std::move(folded.finding));
  }
  std::string text;
  for (const auto level : {report::Level::error, report::Level::warning, report::Level::note}) {
    std::map<std::string, int> seen;
    for (const auto& finding : findings) {
      if (finding.level != level || (!in_gate && finding.is(report::rules::unstable_number))) continue;
      if (++seen[finding.rule] <= most_findings_of_a_rule || style.verbose)
        text += one_finding(finding, style, in_gate);
    }
    for (const auto& [rule, count] : seen) {
      if (count > most_findings_of_a_rule && !style.verbose) {
        text += fmt::format("  and {} more of [{}] (--verbose lists them)\n", count - most_findings_of_a_rule,
                            terminal_line(rule));
      }
    }
  }
  return text;
}

}  // namespace holdfast::writers
