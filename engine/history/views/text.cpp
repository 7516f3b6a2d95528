// The terminal and Markdown.
#include "engine/base/text.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "engine/history/views/views.hpp"
#include "engine/report/markdown/markdown_parts.hpp"
#include "engine/report/terminal/terminal_parts.hpp"
#include "engine/report/writers/formats.hpp"

namespace holdfast::history::views {
namespace {

constexpr std::size_t rows_on_a_screen = 10;
constexpr std::size_t rows_in_a_summary = 50;

std::string commit_range(const Overview& overview, const Series& series, const ChangePoint& change) {
  return fmt::format("{}..{}", short_commit(overview.run_of(series.points[change.before]).commit),
                     short_commit(overview.run_of(series.points[change.after]).commit));
}

report::Table changes_table(const Overview& overview) {
  std::vector<std::pair<const Series*, const ChangePoint*>> changes;
  for (const auto& series : overview.series) {
    for (const auto& change : series.changes) changes.emplace_back(&series, &change);
  }
  std::ranges::stable_sort(changes, std::greater{},
                           [](const auto& each) { return each.first->points[each.second->after].moment; });
  report::Table table{"Change points, the newest first", {"check", "number", "change", "commits", "date"}};
  for (const auto& [series, change] : changes) {
    table.rows.push_back({origin_of(*series), series->name, movement(*series, change->change),
                          commit_range(overview, *series, *change),
                          format_date(day_of(overview.run_of(series->points[change->after]).committed))});
  }
  return table;
}

report::Table flakes_table(const Overview& overview) {
  report::Table table{"Flaky tests, by the CI time that they waste",
                      {"check", "test", "wasted", "failed", "last failed", "message"}};
  for (const auto& test : overview.tests) {
    if (test.flaky_runs == 0) continue;
    table.rows.push_back(
        {test.check, test.id,
         format_duration(Seconds(test.wasted_ms > 0 ? std::min(test.wasted_ms, 1e12) / 1000 : 0)),
         fmt::format("{} of {}", test.failed, test.failed + test.passed),
         test.last_failure != nullptr ? format_date(day_of(test.last_failure->time)) : "",
         shorten(test.message, 60)});
  }
  return table;
}

report::Table failing_table(const Overview& overview) {
  report::Table table{"Tests that now always fail", {"check", "test", "since", "commit", "quarantine"}};
  for (const auto& test : overview.timelines(Following::failures)) {
    if (const Run* since = test.failing_since)
      table.rows.push_back({test.check, test.id, format_date(day_of(since->committed)),
                            short_commit(since->commit), quarantine_of(test)});
  }
  return table;
}

std::array<report::Table, 5> tables_of(const Overview& overview) {
  return {numbers_table(overview), changes_table(overview), failing_table(overview), flakes_table(overview),
          quarantine_table(overview)};
}

std::string about_tests(const Overview& overview) {
  const bool has_flake =
      std::ranges::any_of(overview.tests, [](const TestRecord& test) { return test.flaky_runs > 0; });
  return overview.tests.empty() || has_flake
             ? ""
             : fmt::format("None of {} has been flaky.", plural(overview.tests.size(), "test"));
}

std::string next_step(const Overview& overview) {
  if (overview.timeline.moments.empty())
    return "holdfast check --out reports && holdfast history add reports";
  if (!overview.releasable.empty()) return "remove those entries from the quarantine";
  if (!overview.tests.empty() && overview.tests.front().flaky_runs > 0)
    return "holdfast why " +
           shell_join({std::string(name_in(overview.tests.front().check)), overview.tests.front().id});
  return "see the charts with: holdfast history show --html history.html";
}

}  // namespace

std::string terminal(const Overview& overview, bool verbose) {
  std::string text = fmt::format("history: {}\n", extent(overview));
  if (overview.timeline.left_out > 0)
    text += fmt::format("not shown: {} of other branches\n", plural(overview.timeline.left_out, "run"));
  for (auto& [title, columns, rows] : tables_of(overview)) {
    if (rows.empty()) continue;
    for (auto& row : rows) {
      for (auto& cell : row) cell = shorten(writers::terminal_line(cell), 100);
    }
    rows.insert(rows.begin(), columns);
    text +=
        fmt::format("\n{}\n{}", title, writers::headed_table(rows, {.verbose = verbose}, rows_on_a_screen));
  }
  if (const std::string tests = about_tests(overview); !tests.empty()) text += fmt::format("\n{}\n", tests);
  return writers::disarm(fmt::format("{}\nNext: {}\n", text, writers::terminal_line(next_step(overview))));
}

std::string markdown(const Overview& overview) {
  using namespace writers::markdown;
  const auto cells = [](const Row& row) {
    Row shown;
    for (const auto& cell : row) shown.push_back(shown.size() < 2 ? code_cell(cell) : prose(cell, 200));
    return shown;
  };
  std::string text =
      fmt::format("## holdfast history\n\nIt has {}. {}\n\n", extent(overview), about_tests(overview));
  for (const auto& [title, columns, rows] : tables_of(overview)) {
    if (!rows.empty())
      text += fmt::format("### {}\n\n{}", title, table(columns, rows, rows_in_a_summary, "row", cells));
  }
  if (!overview.problems.empty())
    text += fmt::format("**Warning:** {}\n", prose(join_some(overview.problems, 3)));
  return text;
}

}  // namespace holdfast::history::views
