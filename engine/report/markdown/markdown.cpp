// A job summary in GitHub's Markdown: the verdict, a row for each check, then what needs attention.
#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/report/markdown/markdown_parts.hpp"
#include "engine/report/writers/change_table.hpp"
#include "engine/report/writers/formats.hpp"
#include "engine/report/writers/wording.hpp"

namespace holdfast::writers {
namespace markdown {
namespace {

using report::Verdict;

/// GitHub shows nothing at all of a summary above 1 MiB. Every piece below is bounded, and far smaller than
/// the other half.
constexpr std::size_t size_budget = 512 * std::size_t{1024};
constexpr std::size_t checks_shown = 40;
constexpr std::size_t findings_shown = 5;
constexpr std::size_t rows_shown = 10;
constexpr std::size_t changes_shown = 200;

std::string marked(Verdict verdict, std::string_view words) {
  constexpr std::array marks{"➖", "✅", "❔", "⛔", "❌"};
  return fmt::format("{} {}", marks.at(static_cast<std::size_t>(verdict)), words);
}

std::string overview(const std::vector<const report::CheckResult*>& checks, bool answered) {
  return table({"Verdict", "Check", "What was seen"}, checks, checks_shown, "check",
               [answered](const report::CheckResult* check) {
                 return Row{marked(check->verdict, answered ? "answered" : wording::standing(*check)),
                            code_cell(check->name), prose(check->summary)};
               });
}

std::string edit_list(const std::vector<std::string>& edits) {
  std::string text;
  for (const auto& edit : wording::first_of(edits, rows_shown)) text += fmt::format("- {}\n", prose(edit));
  return text.empty() ? "" : text + "\n" + more(edits.size(), rows_shown, "edit");
}

std::string paragraph(const wording::FoldedFinding& group) {
  const report::Finding& finding = group.finding;
  constexpr std::array labels{"Note", "Warning", "Error"};
  const auto where = code(wording::location(finding.place));
  std::string text =
      fmt::format("**{}:** {} <sub>{}{}{}</sub>\n\n", labels.at(static_cast<std::size_t>(finding.level)),
                  prose(finding.message), where, where.empty() ? "" : " · ", prose(finding.rule, 100));
  if (wording::is_web_address(finding.link))
    text += fmt::format("[Open its ticket](<{}>)\n\n", replace_all(finding.link, "&", "&amp;"));
  if (!finding.detail.empty()) {
    text +=
        wording::is_brief(finding.detail) ? block(finding.detail) : folded("Details", block(finding.detail));
  }
  if (!group.members.empty())
    text += folded(plural(group.members.size(), "finding"), block(wording::member_lines(group)));
  return finding.next.empty()
             ? text
             : fmt::format("{}→ {}\n\n", text, wording::advice(finding.next, backslashed, code));
}

Row change_row(const wording::ChangeRow& row) {
  const std::string change = row.stands_out ? fmt::format("**{}**", row.change) : prose(row.change);
  if (row.number == nullptr) return {row.name, "", "", change, row.interval, "", ""};
  return {code_cell(shorten(row.name, 200)),
          prose(row.base, 60),
          prose(row.head, 60),
          change,
          row.interval,
          row.movement == report::Movement::allowed ? "⚠️ " + row.standing
                                                    : marked(row.verdict, row.standing),
          prose(row.number->promise, 100)};
}

std::string change_rows(const std::vector<wording::ChangeRow>& rows) {
  const std::string signs = wording::legend(rows);
  Row columns{"Number", "Base", "Head", "Change", "Interval", "Verdict", "Promise"};
  const auto trend_of = [](const wording::ChangeRow& row) {
    return row.number == nullptr ? "" : wording::trend_line(row.number->trend);
  };
  const bool has_trends = std::ranges::any_of(rows, [&](const auto& row) { return !trend_of(row).empty(); });
  const bool has_allocations =
      std::ranges::any_of(rows, [](const auto& row) { return !row.allocations.empty(); });
  if (has_allocations) columns.emplace_back("Allocations");
  if (has_trends) columns.emplace_back("Recent trend");
  const auto row_of = [&](const wording::ChangeRow& row) {
    Row cells = change_row(row);
    if (has_allocations) cells.push_back(row.allocations);
    if (has_trends) cells.push_back(trend_of(row));
    return cells;
  };
  return table(columns, rows, changes_shown, "number", row_of) +
         (signs.empty() ? "" : fmt::format("<sub>{}</sub>\n\n", prose(signs)));
}

std::string changes(const wording::ChangeTable& compared) {
  return (compared.headline.empty() ? "" : compared.headline + "\n\n") + change_rows(compared.open_rows()) +
         (compared.folded.empty() ? "" : folded(compared.folded_counts, change_rows(compared.folded)));
}

std::string numbers(const report::CheckResult& check) {
  auto listed = wording::gravest_first(check.numbers);
  const bool ruled =
      std::ranges::any_of(listed, [](const auto* number) { return number->verdict.has_value(); });
  std::erase_if(listed, [ruled](const auto* number) {
    return number->comparison || (number->measured == false && !number->max_limit && !number->min_limit) ||
           (ruled ? !number->verdict : !wording::worth_listing(*number));
  });
  const Row columns{"Verdict", "Number", "Median", "Spread", "Range", "Promise"};
  return table(columns, listed, rows_shown, "number", [](const report::Number* number) {
    return Row{
        number->verdict ? marked(*number->verdict, name_of(*number->verdict)) : prose(number->stability),
        code_cell(number->name),
        prose(wording::quantity(number->median, number->unit)),
        wording::spread(*number),
        prose(wording::range(*number)),
        prose(number->promise)};
  });
}

std::string tests(const report::CheckResult& check) {
  auto listed = wording::gravest_first(check.tests);
  std::erase_if(listed, [](const auto* test) { return !wording::troubled(*test); });
  return table({"Result", "Test", "Runs", "Failure rate (95%)"}, listed, rows_shown, "test",
               [](const report::Test* test) {
                 const std::string standing = wording::test_standing(*test);
                 return Row{prose(test->result) + (standing.empty() ? "" : ", " + standing),
                            code_cell(test->id), wording::failures(*test), wording::failure_rate(*test)};
               });
}

std::string tables(const report::CheckResult& check) {
  const auto cells = [](const Row& row) {
    Row shown;
    for (const auto& cell : wording::first_of(row, rows_shown)) shown.push_back(prose(cell, 200));
    return shown;
  };
  std::string text;
  for (const auto& each : wording::first_of(check.tables, findings_shown)) {
    if (each.columns.empty() || each.rows.empty()) continue;
    if (!each.title.empty()) text += fmt::format("#### {}\n\n", prose(each.title));
    text += table(cells(each.columns), each.rows, rows_shown, "row", cells);
  }
  return text;
}

std::string facts(const report::CheckResult& check) {
  Row parts;
  for (const auto& fact : check.facts) parts.push_back(fmt::format("{}: {}", fact.label, fact.value));
  return parts.empty() ? "" : fmt::format("<sub>{}</sub>\n\n", prose(join(parts, " · "), 1500));
}

/// A check that needs no attention is folded away, unless it is all that the report holds.
std::string section(const report::CheckResult& check, bool alone) {
  const auto findings = wording::fold_findings(check);
  std::array<std::string, 3> by_level;
  auto& [notes, warnings, errors] = by_level;
  for (const auto& group : wording::first_of(findings, findings_shown))
    by_level.at(static_cast<std::size_t>(group.finding.level)) += paragraph(group);
  const auto compared = wording::change_table(check);
  std::string body = changes(compared) + errors + numbers(check) + tests(check) + tables(check) + warnings +
                     notes + more(findings.size(), findings_shown, "finding") + facts(check);
  if (!alone && check.verdict <= Verdict::held && !compared.has_moved() && errors.empty() &&
      warnings.empty()) {
    return body.empty() ? "" : folded(check.name, body);
  }
  if (!check.next.empty())
    body += fmt::format("**Next:** {}\n\n", wording::advice(check.next, backslashed, code));
  return body.empty() ? "" : fmt::format("### {}\n\n{}", marked(check.verdict, code(check.name)), body);
}

}  // namespace
}  // namespace markdown

std::string to_markdown(const report::Report& report) {
  using namespace markdown;
  const auto outcome = wording::outcome(report);
  const auto checks = wording::gravest_first(report.checks);
  const auto edits = wording::policy_changes(report);
  const bool needs_review = !edits.empty() && outcome.looks_like <= Verdict::held;
  const std::string heading = needs_review ? "⚠️ holdfast: " + outcome.word + ", by an edited gate"
                                           : marked(outcome.looks_like, "holdfast: " + outcome.word);
  std::string text = fmt::format("## {}\n\n{}\n\n{}{}", heading, prose(outcome.sentence), edit_list(edits),
                                 overview(checks, outcome.word == "answered"));
  std::string quiet;
  std::size_t shown = 0;
  for (; shown < checks.size() && text.size() + quiet.size() < size_budget; ++shown) {
    const auto piece = section(*checks[shown], checks.size() == 1);
    (piece.starts_with('#') ? text : quiet) += piece;
  }
  if (!quiet.empty()) text += fmt::format("### Checks that need no attention\n\n{}", quiet);
  return fmt::format("{}{}<sub>{}</sub>\n", text, more(checks.size(), shown, "check"),
                     prose(join(wording::provenance(report), " · ")));
}

}  // namespace holdfast::writers
