#include "engine/report/terminal/terminal.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/report/rules.hpp"
#include "engine/report/terminal/terminal_parts.hpp"
#include "engine/report/writers/formats.hpp"
#include "engine/report/writers/wording.hpp"
#include <holdfast/base/time.hpp>

namespace holdfast::writers {
namespace {

/// The blocks that are not empty, with a blank line between them. None of them can act as a CI command.
std::string paragraphs(std::vector<std::string> blocks) {
  std::erase(blocks, "");
  return disarm(join(blocks, "\n"));
}

std::string closing_lines(std::string_view word, report::Verdict verdict, const std::string& remark,
                          const std::string& next, const TerminalStyle& style) {
  const std::string result = tinted(fmt::format("RESULT: {}", terminal_line(word)), tint_of(verdict), style);
  return fmt::format("{}{}\n{}", result, remark,
                     next.empty() ? "" : fmt::format("Next: {}\n", terminal_line(next)));
}

/// Stands in for the findings about unstable numbers.
std::string do_not_publish(const report::CheckResult& check, const TerminalStyle& style) {
  std::vector<std::string> names;
  for (const auto& finding : check.findings) {
    if (finding.is(report::rules::unstable_number))
      names.push_back(shorten(terminal_line(finding.subject), 100));
  }
  if (names.empty()) return "";
  const std::size_t shown = style.verbose ? names.size() : std::min<std::size_t>(names.size(), 15);
  std::string text = tinted("DO NOT PUBLISH", Tint::red, style) + "\n";
  for (std::size_t i = 0; i < shown; ++i) text += fmt::format("  {}\n", names[i]);
  return shown == names.size() ? text : text + fmt::format("  and {} more\n", names.size() - shown);
}

std::string command_line(const report::CheckResult& check, const std::string& indent, Tint tint,
                         const TerminalStyle& style) {
  if (check.command.empty()) return "";
  return tinted(indent + "$ " + shorten(terminal_line(shell_join(check.command)), 300), tint, style) + "\n";
}

std::string single_check_report(const report::CheckResult& check, const TerminalStyle& style) {
  const std::string command = command_line(check, "", Tint::bold, style);
  const bool said_below = std::ranges::count(check.findings, check.summary, &report::Finding::message) > 0;
  return paragraphs({said_below ? command : command + terminal_line(check.summary) + "\n",
                     changes_block(wording::change_table(check), style), facts_block(check),
                     numbers_block(check, style, check.name == "compare"), tests_block(check, style),
                     tables_block(check, style), do_not_publish(check, style), controls_block(check, style),
                     findings_block(check, style, false),
                     closing_lines(check.result, check.verdict, "", check.next, style)});
}

std::string gate_heading(const report::Report& report) {
  std::vector<std::string> parts{"holdfast " + report.version};
  if (const auto& git = report.git) {
    const std::string commit = git->commit            ? short_commit(*git->commit)
                               : git->problem.empty() ? "no commit yet"
                                                      : "unknown commit";
    parts.push_back((git->branch ? *git->branch + " " : "") + commit +
                    (git->dirty.value_or(false) ? " with uncommitted changes" : ""));
    if (!git->problem.empty()) parts.push_back(git->problem);
  }
  if (report.base) parts.push_back("base " + short_commit(*report.base));
  if (report.shard) parts.push_back(fmt::format("shard {}/{}", report.shard->index, report.shard->count));
  return terminal_line(join(parts, ", "));
}

std::string overview_block(const report::Report& report, const TerminalStyle& style) {
  std::vector<std::vector<std::string>> rows;
  for (const auto& check : report.checks) {
    const bool ran = check.verdict != report::Verdict::skipped && check.duration_ms > 0;
    rows.push_back({tinted(report::name_of(check.verdict), tint_of(check.verdict), style),
                    terminal_line(check.name), terminal_line(check.kind),
                    ran ? format_duration(Seconds(check.duration_ms / 1000)) : "",
                    shorten(terminal_line(check.summary), 200) + (check.required ? "" : " (not required)")});
  }
  return align_columns(rows, "  ");
}

std::string check_details(const report::CheckResult& check, std::size_t index, const TerminalStyle& style) {
  const bool in_full = style.verbose || check.verdict > report::Verdict::held;
  const auto changes = wording::change_table(check);
  std::string body = in_full ? command_line(check, "  ", Tint::dim, style) : "";
  if (in_full || changes.has_moved()) body += changes_block(changes, style);
  if (in_full) {
    body += facts_block(check) + numbers_block(check, style, true) + tests_block(check, style) +
            tables_block(check, style);
  }
  if (style.verbose) body += controls_block(check, style);
  body += findings_block(check, style, true);
  if (body.empty()) return "";
  const std::string title = disarm(tinted(
      fmt::format("{}: {}", terminal_line(check.name), terminal_line(check.result)), Tint::bold, style));
  if (!style.sections) return fmt::format("{}\n{}\n", title, disarm(body));
  return fmt::format(
      "\x1b[0Ksection_start:{0}:holdfast_{1}{2}\r\x1b[0K{3}\n{4}\x1b[0Ksection_end:{0}:holdfast_{1}\r\x1b["
      "0K\n",
      style.unix_time, index + 1, check.fails_gate() ? "" : "[collapsed=true]", title, disarm(body));
}

std::string gate_closing(const report::Report& report, const TerminalStyle& style) {
  using report::Verdict;
  const auto gravest = std::ranges::max_element(report.checks, {}, [](const report::CheckResult& check) {
    return std::tuple(check.kind == "merge", check.fails_gate(), check.verdict);
  });
  const bool has_next =
      gravest != report.checks.end() && (gravest->verdict > Verdict::held || report.command == "update");
  const std::string next = has_next ? gravest->next : "";
  return closing_lines(
      report::name_of(report.verdict), wording::outcome(report).looks_like,
      fmt::format(" ({}{})", wording::tally(report.checks), report.complete ? "" : ", incomplete"), next,
      style);
}

}  // namespace

std::string terminal(const report::Report& report, const TerminalStyle& style) {
  const bool is_gate = report.command == "check" || report.command == "update" || report.checks.size() != 1;
  if (!is_gate) return single_check_report(report.checks.front(), style);
  std::string text =
      paragraphs({tinted(gate_heading(report), Tint::dim, style) + "\n", overview_block(report, style)}) +
      "\n";
  for (std::size_t i = 0; i < report.checks.size(); ++i) text += check_details(report.checks[i], i, style);
  return text + disarm(gate_closing(report, style));
}

}  // namespace holdfast::writers
