#include "engine/numbers/extraction_builder.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/numbers/lines.hpp"

namespace holdfast::numbers {

std::string as_name(std::string_view text) {
  auto name = printable(shorten(trim(text), 1000));
  std::replace_if(
      name.begin(), name.end(), [](char c) { return c == '\n' || c == '\t'; }, ' ');
  return name;
}

void ExtractionBuilder::make_unique(std::string& label, std::size_t line) {
  const auto [entry, is_new] = labels_.try_emplace(label, Label{line, 1});
  if (is_new) return;
  auto& [first_line, uses] = entry->second;
  if (first_line != line) {
    pin(first_line);
    pin(line);
  }
  const auto stem = label.size();
  do {
    label.replace(stem, std::string::npos, fmt::format("#{}", ++uses));
  } while (!labels_.try_emplace(label, Label{line, 1}).second);
}

void ExtractionBuilder::add_line(ShapeLine&& line) {
  line.text = printable(shorten(line.text, 500));
  extraction_.shape.push_back(std::move(line));
  pinned_.push_back(false);
}

void ExtractionBuilder::add_number(Reading&& reading) {
  const auto line = extraction_.shape.size() - 1;
  make_unique(reading.name, line);
  reading.stream = extraction_.shape[line].stream;
  reading.line = extraction_.shape[line].line;
  if (!std::isfinite(reading.value)) {
    add_error(
        fmt::format("{} is not a finite number ({} line {})", reading.name, reading.stream, reading.line));
    add_unmeasured(reading.name);
    return;
  }
  if (reading.better == Better::unknown) reading.better = better_by_unit(reading.unit);
  extraction_.readings.push_back(std::move(reading));
  refuse_beyond_limit(extraction_.readings.size(), "numbers");
}

void ExtractionBuilder::add_error(std::string_view message) {
  constexpr std::size_t most_errors = 1000;
  auto& errors = extraction_.errors;
  if (errors.size() == most_errors) return;
  // Each repetition of a benchmark reports its error again.
  auto error = printable(shorten(message, 500));
  if (errors.empty() || errors.back() != error) errors.push_back(std::move(error));
}

void ExtractionBuilder::add_unread(std::string_view description) {
  constexpr std::size_t most_unread = 100;
  if (extraction_.unread.size() < most_unread)
    extraction_.unread.push_back(printable(shorten(description, 300)));
}

/// Only their order tells lines with one label apart, so they may not move, nor may the line above each.
void ExtractionBuilder::pin(std::size_t line) {
  if (pinned_[line]) return;
  pinned_[line] = true;
  auto& shape = extraction_.shape;
  const auto above = line == 0 ? 0 : std::hash<std::string>()(shape[line - 1].mask);
  shape[line].context += fmt::format("@{}:{:x}", line, above);
}

Extraction ExtractionBuilder::finish(std::string format) && {
  extraction_.format = std::move(format);
  return std::move(extraction_);
}

}  // namespace holdfast::numbers
