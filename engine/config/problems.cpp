#include <algorithm>
#include <tuple>

#include <fmt/format.h>

#include "engine/base/secrets.hpp"
#include "engine/base/text.hpp"
#include "engine/config/document.hpp"
#include <holdfast/base/result.hpp>

namespace holdfast::config {
namespace {

constexpr std::size_t most_listed = 100;

/// The line, with a caret under the column. A very long line is shown from near the column.
std::string excerpt(std::string_view line, const Place& place) {
  constexpr std::size_t reach = 100;
  const std::size_t column = std::min(line.size(), static_cast<std::size_t>(std::max(place.column, 1) - 1));
  const std::size_t start = column - std::min(column, reach);
  const auto shown = [](std::string_view part) { return replace_all(printable(part), "\t", " "); };
  const std::string number = std::to_string(place.line);
  return fmt::format("  {} | {}\n  {:{}} | {:>{}}\n", number, shown(shorten(line.substr(start), 2 * reach)),
                     "", number.size(), "^", display_width(shown(line.substr(start, column - start))) + 1);
}

std::string listing(const std::vector<Problem>& problems) {
  std::string text =
      fmt::format("{}{} in the configuration; nothing was run\n",
                  problems.size() > most_listed ? "at least " : "", plural(problems.size(), "error"));
  for (const auto& [place, message, source] : problems)
    text += fmt::format("{}:{}:{}: error: {}\n{}", place.file, place.line, place.column, message, source);
  text.pop_back();
  return text;
}

}  // namespace

Invalid::Invalid(std::vector<Problem> sorted)
    : Error(listing(sorted)), problems_(std::make_shared<const std::vector<Problem>>(std::move(sorted))) {}

std::string source_line(std::string_view source, int line) {
  source = without_byte_order_mark(
      source.starts_with("\xFF\xFE") || source.starts_with("\xFE\xFF") ? source.substr(2) : source);
  for (int at = 1; at < line && !source.empty(); ++at)
    source.remove_prefix(std::min(source.find('\n'), source.size() - 1) + 1);
  std::string text(source.substr(0, source.find('\n')));
  // Without its zero bytes, a line of UTF-16 is readable enough to recognise.
  std::erase_if(text, [](char c) { return c == '\0' || c == '\r'; });
  return text;
}

void Problems::add(const Place& place, const std::string& message, std::string_view source) {
  if (entries_.size() > most_listed) return;
  Problem entry{place, shorten(message, 600), excerpt(masked(source_line(source, place.line)), place)};
  // A value that is shared through an anchor is read once for each use.
  if (std::ranges::find(entries_, entry) == entries_.end()) entries_.push_back(std::move(entry));
}

void Problems::raise() const {
  if (entries_.empty()) return;
  auto sorted = entries_;
  std::stable_sort(sorted.begin(), sorted.end(), [](const auto& a, const auto& b) {
    return std::tie(a.place.file, a.place.line, a.place.column) <
           std::tie(b.place.file, b.place.line, b.place.column);
  });
  throw Invalid(std::move(sorted));
}

}  // namespace holdfast::config
