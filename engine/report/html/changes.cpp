// The table of what changed against the base, and the plots behind it.
#include <algorithm>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/report/html/parts.hpp"
#include "engine/report/writers/change_table.hpp"
#include "engine/report/writers/wording.hpp"

namespace holdfast::writers::html {
namespace {

using Rows = std::vector<wording::ChangeRow>;

constexpr std::size_t changes_listed = 1000;
constexpr std::size_t changes_plotted = 24;
/// More plots than this would push the findings off the first screens.
constexpr std::size_t plots_open = 2;

std::string standing_badge(const wording::ChangeRow& row) {
  if (row.number == nullptr) return "";
  if (row.movement == report::Movement::allowed) return tag("span", "badge warning", text(row.standing));
  return badge(row.verdict, row.standing);
}

std::string change_words(const wording::ChangeRow& row) {
  return tag(row.stands_out ? "b" : "span", "", text(row.change));
}

std::string change_rows(const Rows& rows) {
  if (rows.empty()) return "";
  std::string body =
      "<tr><th>Number</th><th>Base</th><th>Head</th><th>Change</th><th>Interval</th><th>Verdict</th>"
      "<th>Promise</th></tr>\n";
  for (const auto& row : wording::first_of(rows, changes_listed)) {
    const bool is_mean = row.number == nullptr;
    body += fmt::format(
        R"(<tr><td>{}</td><td class="from">{}</td><td>{}</td><td>{}</td><td class="muted">{}</td><td>{}</td>)"
        R"(<td class="muted">{}</td></tr>)"
        "\n",
        tag(is_mean ? "span" : "code", "", text(row.name, 200)), text(row.base, 100), text(row.head, 100),
        change_words(row), text(row.interval), standing_badge(row),
        is_mean ? "" : text(row.number->promise, 200));
  }
  return tag("div", "scroll", tag("table", "changes", body)) + left_out(rows.size(), changes_listed) +
         tag("p", "muted", text(wording::legend(rows)));
}

std::string change_figure(const wording::ChangeRow& row) {
  const report::Number& number = *row.number;
  const std::string values = fmt::format("{} → {}", row.base, row.head) +
                             (row.allocations.empty() ? "" : " · allocations: " + row.allocations);
  return tag("figure", "",
             tag("figcaption", "", tag("code", "", text(row.name, 200)) + standing_badge(row)) +
                 tag("p", "lead", change_words(row) + text(values)) +
                 tag("p", "muted", text(fmt::format("{} · pairs: {}", row.interval, row.pairs))) +
                 tag("p", "muted",
                     number.trend.empty() ? "" : "recent trend: " + wording::trend_line(number.trend)) +
                 samples_plot(number) + (number.comparison ? change_plot(*number.comparison) : ""));
}

}  // namespace

std::string changes_part(const report::CheckResult& check) {
  const auto changes = wording::change_table(check);
  const std::size_t plotted = std::min(changes.shown.size(), changes_plotted);
  std::string figures;
  for (std::size_t i = 0; i < plotted; ++i) figures += change_figure(changes.shown[i]) + "\n";
  figures = tag("div", "figures", figures);
  return tag("p", "seen", text(changes.headline)) + change_rows(changes.open_rows()) +
         folded(changes.folded_counts, change_rows(changes.folded)) +
         (plotted <= plots_open ? figures : folded(plural(plotted, "plot"), figures));
}

}  // namespace holdfast::writers::html
