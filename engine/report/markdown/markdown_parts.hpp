#pragma once
// The pieces that Markdown is put together from. In each, a subject's text stays text.

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include "engine/base/text.hpp"

namespace holdfast::writers::markdown {

using Row = std::vector<std::string>;

/// Inline text. It must not start a line.
std::string backslashed(std::string_view line);
/// The same, on one line and cut after `bytes`.
std::string prose(std::string_view text, std::size_t bytes = 600);
std::string code(std::string_view text);
/// For a table, whose cell a pipe ends even inside a code span.
std::string code_cell(std::string_view text);
std::string block(std::string_view detail);
std::string folded(std::string_view title, std::string_view body);
/// Says how many of `total` were not shown; nothing if all were.
std::string more(std::size_t total, std::size_t shown, std::string_view noun);

/// A table of the first `shown` items.
std::string table(const Row& columns, const auto& items, std::size_t shown, std::string_view noun,
                  auto row_of) {
  if (items.empty()) return "";
  std::string text =
      fmt::format("| {} |\n|{}|\n", join(columns, " | "), join(Row(columns.size(), "---"), "|"));
  for (std::size_t i = 0; i < std::min(items.size(), shown); ++i) {
    text += fmt::format("| {} |\n", join(row_of(items[i]), " | "));
  }
  return fmt::format("{}\n{}", text, more(items.size(), shown, noun));
}

}  // namespace holdfast::writers::markdown
