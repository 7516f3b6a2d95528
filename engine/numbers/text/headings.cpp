#include <algorithm>
#include <string>
#include <unordered_map>
#include <unordered_set>

#include "engine/base/text.hpp"
#include "engine/numbers/text/labels.hpp"
#include <holdfast/numbers/units.hpp>

namespace holdfast::numbers {
namespace {

/// How many of the line's first numbers stand in a heading that ends at a colon: "16 threads: 5 ms".
std::size_t numbers_in_heading(const ScannedLine& line) {
  for (std::size_t index = 0; index < line.numbers.size(); ++index) {
    const auto text = line.before(index);
    if (index > 0 && contains_any(text, ",;|")) return 0;
    if (index > 0 && (contains(text, ": ") || contains(text, ":\t"))) return index;
    if (contains(text, ":") && index == 0 && ends_as_key(text)) return 0;
    if (!line.numbers[index].whole()) return 0;
  }
  return 0;
}

void turn_into_text(ScannedLine& line, std::size_t count) {
  line.numbers.erase(line.numbers.begin(), line.numbers.begin() + static_cast<std::ptrdiff_t>(count));
}

/// A list's number, "1. parse: 5 ms", or a percentile, "99%  5 ms".
bool starts_with_key(const ScannedLine& line) {
  if (line.numbers.size() < 2 || !trim(line.before(0)).empty()) return false;
  const auto& first = line.numbers[0];
  if (first.unit == "%")
    return first.value >= 50 && line.numbers.size() == 2 && is_time(line.numbers[1].unit);
  return first.whole() && (line.before(1).starts_with(". ") || line.before(1).starts_with(") "));
}

/// How many of the line's first numbers are values of parameters: two in "threads=4 size=64 time=5 ms".
std::size_t leading_parameters(const ScannedLine& line) {
  constexpr std::size_t most = 8;
  std::size_t count = 0;
  for (; count + 1 < line.numbers.size() && count < most; ++count) {
    if (!line.numbers[count].whole() || !line.numbers[count].unit.empty()) break;
    const auto label = clean_label(line.before(count));
    if (!is_parameter(std::string_view(label).substr(label.rfind(' ') + 1))) break;
  }
  return count;
}

bool tell_apart(const std::vector<ScannedLine*>& rows, std::size_t count) {
  std::unordered_set<std::string_view> headings;
  for (const auto* row : rows) {
    // From the first number on, because a clock time before it differs in any case.
    const auto begin = row->numbers[0].begin;
    headings.insert(std::string_view(row->text).substr(begin, row->numbers[count - 1].end - begin));
  }
  return rows.size() > 1 && headings.size() == rows.size();
}

/// The numbers before the colon, or as few parameters as will do: a later "size" may well be measured.
std::size_t numbers_in_key(const std::vector<ScannedLine*>& rows) {
  const auto least = [&](auto count_in) {
    std::size_t count = rows[0]->numbers.size();
    for (const auto* row : rows) count = std::min(count, count_in(*row));
    return count;
  };
  if (const auto count = least(numbers_in_heading); count > 0 && tell_apart(rows, count)) return count;
  for (std::size_t count = 1, most = least(leading_parameters); count <= most; ++count) {
    if (tell_apart(rows, count)) return count;
  }
  return 0;
}

}  // namespace

bool is_parameter(std::string_view label) {
  constexpr std::string_view names =
      " # n id run round trial step epoch size length len level depth batch thread threads worker workers "
      "jobs "
      "core cores procs client clients connections concurrency rank shard ";
  return !label.empty() && contains(names, " " + lower(label.substr(0, label.find(" ("))) + " ");
}

// A number right before the colon is always part of the heading. Others are so only where they are all that
// tells several rows apart: alone, "after 1234 steps: 5 ms" holds two measurements.
void absorb_headings(std::vector<ScannedLine>& lines) {
  std::unordered_map<std::string, std::vector<ScannedLine*>> alike;
  for (auto& line : lines) {
    if (!line.needs_labels()) continue;
    if (starts_with_key(line)) turn_into_text(line, 1);
    const auto count = numbers_in_heading(line);
    if (count > 0 && trim(line.before(count)).starts_with(':')) {
      turn_into_text(line, count);
    } else if (count > 0 || leading_parameters(line) > 0) {
      alike[mask_of(line)].push_back(&line);
    }
  }
  for (const auto& [mask, rows] : alike) {
    const auto count = numbers_in_key(rows);
    for (auto* row : rows) turn_into_text(*row, count);
  }
}

}  // namespace holdfast::numbers
