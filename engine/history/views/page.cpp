// The history as a page: what moved, the tests, and a chart for each number.
#include <algorithm>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/history/views/views.hpp"
#include "engine/report/html/parts.hpp"
#include "engine/report/writers/wording.hpp"

namespace holdfast::history::views {
namespace {

using namespace writers::html;

constexpr std::size_t most_charts = 1000;
constexpr std::size_t most_rows = 1000;
constexpr std::size_t changes_listed = 5;
/// Shared among the charts, which keeps the page quick to open.
constexpr std::size_t points_on_a_page = 30'000;

constexpr std::string_view page_script =
#include "quoted/holdfast_history.js.inc"
    ;

constexpr std::string_view page_style = R"css(
[hidden] { display: none !important }
a { color: var(--data) }
h2 { margin-top: 1.75rem; font-size: 1.15rem }
nav { display: flex; flex-wrap: wrap; gap: .5rem; margin-top: 1rem }
#filter { flex: 1 1 16rem }
#filter, #check {
  max-width: 100%; padding: .5rem .75rem; font: inherit; color: inherit;
  background: var(--card); border: 1px solid var(--line); border-radius: 8px;
}
.list { max-height: 26rem; padding: .3rem 1.1rem; overflow: auto; margin-top: .5rem }
.list table { width: 100% }
.list td { white-space: nowrap }
.list td:nth-child(2) { white-space: normal; overflow-wrap: anywhere; min-width: min(14rem, 40vw) }
.list tr:last-child td { border: 0 }
.worse { --tone: var(--bad) }
.better { --tone: var(--good) }
.other { --tone: var(--doubt) }
.steady { --tone: var(--muted) }
.moved { flex: none; color: var(--tone); font-weight: 600 }
.spark { width: 6rem; height: 1.2rem; overflow: visible; vertical-align: middle }
figure { background: var(--card); content-visibility: auto; contain-intrinsic-size: auto 14rem }
figure ul { margin: .3rem 0; padding: 0; list-style: none; font-size: 13px }
.chart { display: grid; grid-template-columns: auto 1fr; gap: .15rem .5rem; margin-top: .5rem; color: var(--muted); font-size: 11px }
.chart svg { width: 100%; height: 7.5rem; overflow: visible; border-bottom: 1px solid var(--line); touch-action: pan-y }
.heights { display: flex; flex-direction: column; justify-content: space-between; text-align: right }
.days { display: flex; grid-column: 2; justify-content: space-between }
.days:has(.reading a) > :not(.reading) { display: none }
svg * { vector-effect: non-scaling-stroke }
.band { fill: var(--data); opacity: .16 }
.trend { fill: none; stroke: var(--data); stroke-width: 1.75; stroke-linejoin: round; stroke-linecap: round }
.mark { stroke: var(--tone); stroke-width: 1.5; stroke-dasharray: 4 3 }
.cursor { stroke: var(--muted) }
@media (max-width: 40rem) {
  .list { padding: .3rem .75rem }
  .list :is(th, td) { padding-right: .6rem }
  .list :is(th, td):first-child, .overview :is(th, td):is(:nth-child(3), :nth-child(6)) { display: none }
  .spark { width: 3.5rem }
}

.tests { max-height: 34rem; margin-top: .5rem; padding: 0 1.1rem; overflow: auto }
.tests > * { border-bottom: 1px solid var(--line); content-visibility: auto; contain-intrinsic-size: auto 3.6rem }
.tests > :last-child { border: 0 }
.test { display: grid; grid-template-columns: 1fr 18rem 10.5rem; gap: .3rem 1rem; align-items: center; padding: .45rem 0 }
.took { text-align: right; white-space: nowrap; font-size: 13px }
.took .spark { float: left }
.story { margin: 0 0 .6rem; padding: .1rem .8rem; background: var(--inset); border-radius: 6px }
.story p { margin: .45rem 0 }
.strip { display: flex; gap: 1px; align-items: end; justify-content: end; height: 1.4rem }
.strip i { flex: 0 1 calc(var(--width) * .6rem); height: 2px; background: var(--line); border-radius: 1px }
.strip .passed { height: 35%; background: var(--pass) }
.strip .flaked { height: 70%; background: var(--doubt) }
.strip .failed { height: 100%; background: var(--bad) }
@media (max-width: 48rem) {
  .tests { padding: 0 .75rem }
  .test { grid-template-columns: 1fr 7.5rem; column-gap: .6rem }
  .test > :first-child { grid-column: 1 / -1 }
  .strip { justify-content: start }
}
)css";

std::string moved(const Series& series, double change) {
  return tag("span", fmt::format("moved {}", tone_of(series, change)),
             text(change == 0 ? overall_movement(series) : movement(series, change)));
}

std::string row_of(const std::vector<std::string>& cells, const std::string& check, const std::string& name) {
  return fmt::format("<tr {}><td>{}</td></tr>\n", findable(check, name), join(cells, "</td><td>"));
}

std::string listing(const report::Table& table, std::string_view classes, const std::string& rows) {
  if (rows.empty()) return "";
  return fmt::format(
      "<h2>{}</h2><div class=\"card list {}\"><table><tr><th>{}</th></tr>\n{}</table></div>{}\n", table.title,
      classes, join(table.columns, "</th><th>"), rows, left_out(table.rows.size(), most_rows));
}

std::string plain_listing(const report::Table& table) {
  std::string rows;
  for (const auto& row : writers::wording::first_of(table.rows, most_rows)) {
    auto cells = row;
    for (auto& cell : cells) cell = text(cell, 400);
    rows += row_of(cells, row[0], row[1]);
  }
  return listing(table, "", rows);
}

std::string figure_of(const Overview& overview, const Series& series, std::size_t number,
                      std::size_t most_points) {
  std::string changes;
  for (std::size_t back = 1; back <= std::min(series.changes.size(), changes_listed); ++back) {
    const ChangePoint& change = series.changes[series.changes.size() - back];
    changes += fmt::format("<li>{} in {}..{}</li>", moved(series, change.change),
                           commit_anchor(overview, overview.run_of(series.points[change.before])),
                           commit_anchor(overview, overview.run_of(series.points[change.after])));
  }
  const std::string formerly =
      series.former_names.empty() ? "" : " · formerly " + text(join_some(series.former_names, 2), 300);
  return fmt::format(
      "<figure id=\"series-{}\" {}><figcaption>{}{}</figcaption><p class=\"muted\">{} · {} "
      "at {}{}</p>{}{}{}</figure>\n",
      number, findable(origin_of(series), series.name), tag("code", "", text(series.name, 200)),
      moved(series, series.overall), text(origin_of(series), 200), text(latest_value(series), 60),
      commit_anchor(overview, overview.run_of(series.points.back())), formerly,
      chart(overview, series, most_points), tag("ul", "", changes),
      left_out(series.changes.size(), changes_listed));
}

}  // namespace

std::string commit_anchor(const Overview& overview, const Run& run) {
  const std::string& commit = run.commit;
  const std::string label = tag("code", "", short_commit(commit));
  return overview.commit_link.empty()
             ? label
             : fmt::format(R"(<a href="{}{}">{}</a>)", text(overview.commit_link), commit, label);
}

std::string sparkline(const std::vector<double>& levels) {
  if (levels.size() < 2) return "";
  const auto [lowest, highest] = std::ranges::minmax(levels);
  const double span = std::max({highest - lowest, std::abs(highest) / 10, 1e-300});
  if (!std::isfinite(100 * span)) return "";
  std::string points;
  for (std::size_t index = 0; index < levels.size(); ++index)
    points += fmt::format("{} {:.0f} ", index, 50 + 100 * ((lowest + highest) / 2 - levels[index]) / span);
  return fmt::format(
      R"(<svg class="spark" viewBox="0 0 {} 100" preserveAspectRatio="none" aria-hidden="true">)"
      R"(<polyline class="trend" points="{}"/></svg>)",
      levels.size() - 1, points);
}

std::string findable(const std::string& check, const std::string& name) {
  return fmt::format(R"(data-check="{0}" data-name="{0} {1}")", text(check, 200), text(name, 400));
}

std::string page(const Overview& overview) {
  const std::size_t charts = std::min(overview.series.size(), most_charts);
  const std::size_t most_points =
      std::min<std::size_t>(points_on_a_page / std::max<std::size_t>(charts, 1), 500);
  std::string rows, figures, warnings;
  for (std::size_t number = 0; number < charts; ++number) {
    const Series& series = overview.series[number];
    rows += row_of({text(origin_of(series), 200),
                    fmt::format(R"(<a href="#series-{}">{}</a>)", number, text(series.name, 200)),
                    text(latest_value(series), 60), sparkline(condensed(overview, series, 24)),
                    moved(series, series.overall), std::to_string(series.points.size())},
                   origin_of(series), series.name);
    figures += figure_of(overview, series, number, most_points);
  }
  if (!overview.problems.empty())
    warnings = tag("div", "finding warning",
                   tag("p", "", "<b>warning</b> " + text(join_some(overview.problems, 3))));
  report::Table numbers = numbers_table(overview);
  numbers.title = "What moved";
  const std::string body = listing(numbers, "overview", rows) + tests_sections(overview) +
                           plain_listing(quarantine_table(overview)) +
                           (figures.empty() ? ""
                                            : "<h2>Trends</h2><p class=\"muted\">The band is each point's "
                                              "uncertainty, and a dashed line is a change point.</p>") +
                           tag("div", "figures", figures);
  return document({.title = "holdfast history",
                   .style = page_style,
                   .body_attributes = fmt::format(R"( data-commit-link="{}")", text(overview.commit_link)),
                   .body = fmt::format(R"(<header><h1>History</h1><p class="seen">{}</p></header>
{}<nav><input id="filter" type="search" placeholder="Filter by check, number or test" aria-label="Filter" hidden>
<select id="check" aria-label="Check and label" hidden><option value="">All checks and labels</option></select></nav>
<main>
{}</main>
)",
                                       text(extent(overview)), warnings, body),
                   .script = page_script});
}

}  // namespace holdfast::history::views
