// The report as a page: the verdict, a row for each check, then a card for each.
#include <algorithm>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/report/html/parts.hpp"
#include "engine/report/writers/escape.hpp"
#include "engine/report/writers/formats.hpp"
#include "engine/report/writers/wording.hpp"
#include <holdfast/base/time.hpp>

namespace holdfast::writers {
namespace html {
namespace {

constexpr std::size_t findings_open = 5;
constexpr std::size_t findings_listed = 500;
/// With more checks than this, those that need no attention start folded.
constexpr std::size_t checks_open = 12;

std::string detail_block(std::string_view detail) {
  const std::string plain = shorten(printable(detail), 20'000);
  if (!wording::is_diff(plain)) return tag("pre", "", escape_markup(plain));
  std::string lines;
  for (const auto line : split_lines(plain)) {
    const char* name = line.starts_with('+') ? "ins" : line.starts_with('-') ? "del" : "span";
    lines += tag(name, line.starts_with("@@") ? "muted" : "", escape_markup(line) + "\n");
  }
  return tag("pre", "diff", lines);
}

std::string next_step(std::string_view next) {
  const auto code = [](std::string_view words) { return tag("code", "", escape_markup(words)); };
  return next.empty() ? "" : tag("p", "next", "<b>Next</b> " + wording::advice(next, escape_markup, code));
}

std::string finding_item(const wording::FoldedFinding& group) {
  const report::Finding& finding = group.finding;
  const auto rule = fmt::format(R"(<span title="{}">{}</span>)", text(finding.about), text(finding.rule));
  const auto where = text(wording::location(finding.place));
  const auto detail = detail_block(finding.detail);
  const auto ticket = wording::is_web_address(finding.link)
                          ? fmt::format(R"( <a href="{}">Open its ticket</a>)", escape_markup(finding.link))
                          : "";
  return tag("div", fmt::format("finding {}", name_of(finding.level)),
             tag("p", "",
                 fmt::format("<b>{}</b> {}{}", name_of(finding.level), text(finding.message), ticket)) +
                 tag("p", "muted", where.empty() ? rule : fmt::format("{} · {}", where, rule)) +
                 (wording::is_brief(finding.detail) ? detail : folded("Details", detail)) +
                 folded(plural(group.members.size(), "finding"), detail_block(wording::member_lines(group))) +
                 next_step(finding.next)) +
         "\n";
}

std::string findings_part(const std::vector<wording::FoldedFinding>& findings) {
  std::string first;
  std::string others;
  for (std::size_t i = 0; i < std::min(findings.size(), findings_listed); ++i) {
    (i < findings_open ? first : others) += finding_item(findings[i]);
  }
  if (others.empty()) return first;
  return first + folded(plural(findings.size() - findings_open, "more finding"),
                        others + left_out(findings.size(), findings_listed));
}

std::string labelled(std::string_view label, std::string_view value) {
  return fmt::format("<dt>{}</dt><dd>{}</dd>", text(label), text(value));
}

std::string facts_part(const report::CheckResult& check) {
  std::string items;
  for (const auto& fact : check.facts) items += labelled(fact.label, fact.value);
  return tag("dl", "", items);
}

std::string controls_part(const report::CheckResult& check) {
  std::string items;
  for (const auto& control : check.controls)
    items += labelled(fmt::format("{} {}", control.passed ? "✓" : "✕ FAILED:", control.name), control.detail);
  const bool passed = std::ranges::all_of(check.controls, &report::Control::passed);
  const auto list = tag("dl", "", items);
  return passed ? folded(plural(check.controls.size(), "control") + " passed", list) : list;
}

std::string how_it_ran(const report::CheckResult& check) {
  std::vector<std::string> parts{text(check.kind)};
  if (check.runs > 0) parts.push_back(plural(check.runs, "run"));
  if (check.duration_ms > 0 && check.duration_ms < 1e12)
    parts.push_back(format_duration(Seconds(check.duration_ms / 1000)));
  if (check.seed) parts.push_back(fmt::format("seed {}", *check.seed));
  if (!check.place.file.empty()) parts.push_back(text(wording::location(check.place)));
  if (!check.command.empty()) parts.push_back(tag("code", "", text(shell_join(check.command))));
  return tag("p", "ran muted", join(parts, " · "));
}

std::string check_section(const report::CheckResult& check, std::size_t index, bool open) {
  const bool repeated = std::ranges::count(check.findings, check.summary, &report::Finding::message) > 0;
  const auto findings = wording::fold_findings(check);
  const auto lesser = std::ranges::find_if(
      findings, [](const auto& each) { return each.finding.level != report::Level::error; });
  std::string body = tag("p", "muted", text(check.description)) +
                     tag("p", "seen", repeated ? "" : text(check.summary)) + changes_part(check) +
                     findings_part({findings.begin(), lesser}) + numbers_part(check) + tests_part(check);
  for (const auto& each : check.tables) body += table(each);
  body += findings_part({lesser, findings.end()}) + profiles_part(check) + facts_part(check) +
          controls_part(check) + next_step(check.next) + how_it_ran(check);
  return fmt::format(
      "<details class=\"card check\" id=\"check-{}\"{}><summary><h2>{}</h2>{}{}</summary>\n{}</details>\n",
      index, open ? " open" : "", text(check.name, 200),
      tag("span", "muted", lower(check.result) == name_of(check.verdict) ? "" : text(check.result)),
      badge(check.verdict, wording::standing(check)), body);
}

std::string overview_row(const report::CheckResult& check, std::size_t index) {
  return fmt::format("<a href=\"#check-{}\">{}<b>{}</b><span>{}</span></a>\n", index,
                     badge(check.verdict, wording::standing(check)), text(check.name, 200),
                     text(check.summary, 400));
}

}  // namespace
}  // namespace html

std::string to_html(const report::Report& report) {
  using namespace html;
  const auto outcome = wording::outcome(report);
  const auto checks = wording::gravest_first(report.checks);
  std::string overview;
  std::string sections;
  for (std::size_t i = 0; i < checks.size(); ++i) {
    const auto& check = *checks[i];
    const bool open = check.verdict > report::Verdict::held ||
                      (check.verdict == report::Verdict::held && checks.size() <= checks_open);
    if (checks.size() > 1) overview += overview_row(check, i + 1);
    sections += check_section(check, i + 1, open);
  }
  const bool has_profiles =
      std::ranges::any_of(report.checks, [](const auto& check) { return !check.profiles.empty(); });
  return document(
      {.title = "holdfast: " + outcome.word,
       .style = has_profiles ? flame_style() : "",
       .body = fmt::format(R"(<header><h1>{}</h1><p class="seen">{}</p><p class="muted">{}</p></header>
{}
<main>
{}</main>
)",
                           badge(outcome.looks_like, outcome.word), text(outcome.sentence),
                           text(join(wording::provenance(report), " · ")), tag("nav", "card", overview),
                           sections),
       .script = has_profiles ? flame_script() : ""});
}

}  // namespace holdfast::writers
