#include "engine/report/html/parts.hpp"

#include <array>

#include <fmt/format.h>

#include "engine/report/writers/escape.hpp"
#include "engine/report/writers/wording.hpp"

namespace holdfast::writers::html {

std::string text(std::string_view content, std::size_t bytes) {
  return escape_markup(single_line(content, bytes));
}

std::string tag(std::string_view name, std::string_view classes, std::string_view content) {
  if (content.empty()) return "";
  if (classes.empty()) return fmt::format("<{0}>{1}</{0}>", name, content);
  return fmt::format(R"(<{0} class="{1}">{2}</{0}>)", name, classes, content);
}

std::string badge(report::Verdict verdict, std::string_view word) {
  constexpr std::array signs{"–", "✓", "?", "!", "✕"};
  return fmt::format(R"(<span class="badge {}"><i aria-hidden="true">{}</i>{}</span>)", name_of(verdict),
                     signs.at(static_cast<std::size_t>(verdict)), text(word));
}

std::string folded(std::string_view summary, std::string_view content) {
  return content.empty()
             ? ""
             : fmt::format("<details><summary>{}</summary>{}</details>\n", text(summary), content);
}

std::string left_out(std::size_t total, std::size_t shown) {
  return total <= shown ? ""
                        : tag("p", "muted", fmt::format("… and {} more in the JSON report.", total - shown));
}

std::string table(const report::Table& content) {
  constexpr std::size_t rows_shown = 1000;
  if (content.rows.empty()) return "";
  const auto row = [](std::string_view cell, const std::vector<std::string>& values) {
    std::string cells;
    for (const auto& value : values) cells += fmt::format("<{0}>{1}</{0}>", cell, text(value, 400));
    return tag("tr", "", cells);
  };
  std::string rows = row("th", content.columns);
  for (const auto& values : wording::first_of(content.rows, rows_shown)) rows += row("td", values);
  return tag("h3", "", text(content.title)) + tag("div", "scroll", tag("table", "", rows)) +
         left_out(content.rows.size(), rows_shown);
}

}  // namespace holdfast::writers::html
