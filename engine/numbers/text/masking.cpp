#include "engine/numbers/text/masking.hpp"

#include <span>
#include <unordered_map>
#include <utility>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/numbers/digits.hpp"
#include "engine/numbers/text/labels.hpp"
#include "engine/numbers/unit_words.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::numbers {
namespace {

/// A heading's unit is that of these, and not of a count beside them.
bool is_statistic(std::string_view label) {
  static const Regex statistic(
      R"((?i)(?:^|[ :])(?:min(?:imum)?|max(?:imum)?|avg|average|mean|median|std(?:d?ev)?|sum|percentile|p\d[\d.]*)$)");
  return statistic.found_in(label);
}

std::string unit_in_brackets(std::string_view heading) {
  heading = trim(heading.substr(0, heading.find_last_not_of(" \t:") + 1));
  return heading.ends_with(')') || heading.ends_with(']') ? unit_in_label(heading) : "";
}

/// A number with no unit, or with only a multiplier, in the unit that is stated for it.
void put_in(const std::string& stated, Reading& reading) {
  const auto scale = convert(1, reading.unit, "");
  if (stated.empty() || !scale) return;
  reading.value *= *scale;
  reading.step *= *scale;
  reading.unit = stated;
}

void apply_label(Reading& reading) {
  const auto stated = unit_in_label(reading.name);
  if (stated.empty()) return;
  const bool is_rate = better_by_unit(stated) == Better::higher;
  if (is_rate && contains(stated, "/") && measure_of(reading.unit).dimension == "size") {
    // "Transfer/sec: 20MB"
    reading.own_unit = reading.unit;
    reading.unit += stated.substr(stated.rfind('/'));
  } else if (is_rate || reading.unit.empty()) {
    put_in(stated, reading);
  }
}

/// A number's unit is often stated apart from it: in its label, or in a heading before or above it.
class StatedUnits {
 public:
  /// Is given a stream's lines in order, once their numbers are labelled.
  void enter(const ScannedLine& line) {
    const bool after_heading = std::exchange(after_heading_, false);
    if (!line.numbers.empty()) {
      const auto lead = line.before(0);
      of_line_ = contains(lead, ":") ? unit_in_brackets(lead.substr(0, lead.find(':'))) : "";
      return;
    }
    const auto cells = cells_between_gaps(clean_label(line.text), 1);
    const bool has_columns = contains(line.text, "│") && !cells.empty();
    of_column_ = has_columns ? unit_in_label(cells[0].in(clean_label(line.text))) : "";
    // A table's header may stand between a heading and its numbers.
    if (auto unit = unit_in_brackets(line.text); !unit.empty()) {
      of_section_ = std::move(unit);
      after_heading_ = true;
    } else if (!after_heading || cells.size() < 2) {
      of_section_.clear();
    }
  }

  /// The number at `index` in the line entered last, named by its label.
  Reading reading_of(const ScannedLine& line, std::size_t index) const {
    const Number& number = line.numbers[index];
    Reading reading{number.label, number.value, number.unit, number.step};
    if (number.bracketed) reading.own_unit = "";
    // Only the number next to it is in the unit that a label states.
    if (index == 0 || number.label != line.numbers[index - 1].label) apply_label(reading);
    if (reading.unit != number.unit) return reading;

    if (!of_column_.empty() && trim(line.before(index + 1)).starts_with("±")) {
      put_in(of_column_, reading);
    } else if (number.unit.empty() && !(of_line_.empty() && of_section_.empty()) &&
               is_statistic(number.label)) {
      put_in(of_line_.empty() ? of_section_ : of_line_, reading);
    }
    // A line's own heading may rescale from run to run, and then a bare limit would mean something else.
    const bool may_rescale = !of_line_.empty() && !contains(number.label, of_line_);
    if (number.unit.empty() && !reading.unit.empty() && !may_rescale) reading.own_unit = "";
    return reading;
  }

 private:
  std::string of_section_;  ///< "Latency (ms):", for the statistics below it
  std::string of_column_;   ///< "│ B/op │", for the values with a ± below it
  std::string of_line_;     ///< "clat (usec): min=3, max=9"
  bool after_heading_ = false;
};

/// "clat: avg" for "clat (usec): avg"; empty if the label has no unit in brackets.
std::string without_bracketed_unit(std::string_view label) {
  for (auto close = label.find_first_of(")]"); close != std::string_view::npos;
       close = label.find_first_of(")]", close + 1)) {
    if (unit_in_label(label.substr(0, close + 1)).empty()) continue;
    return std::string(trim(label.substr(0, label.substr(0, close).find_last_of("(["))))
        .append(label.substr(close + 1));
  }
  return "";
}

std::vector<ScannedLine> scan_lines(std::span<const Line> lines, const Notation& notation) {
  // Under "sec/op", 1.25m is no minutes, so it is spelt out as "ms".
  static const Regex seconds(R"(\b(?:s|sec)/(?:op|iter)\b|[(\[](?:s|sec|seconds)[)\]])");
  static const Regex prefixed(R"((\d\.\d+[pnuµμm])([\s|│,;]|$))");
  std::vector<ScannedLine> scanned;
  bool in_seconds = false;
  std::size_t count = 0;
  for (const auto& line : lines) {
    const std::string text = notation.with_decimal_points(line.text);
    in_seconds = seconds.found_in(text) || (in_seconds && !trim(text).empty());
    scanned.push_back(scan_line(in_seconds ? prefixed.replace_all(text, R"(\1s\2)") : text));
    refuse_beyond_limit(count += scanned.back().numbers.size(), "numbers");
  }
  return scanned;
}

void mask_stream(std::span<Line> lines, const Notation& notation, ExtractionBuilder& builder) {
  auto scanned = scan_lines(lines, notation);
  label_tables(scanned);
  absorb_headings(scanned);
  label_by_words(scanned);

  std::string heading;
  StatedUnits units;
  std::unordered_map<std::string, int> namesakes;
  for (std::size_t index = 0; index < lines.size(); ++index) {
    auto& line = lines[index];
    const auto& numbers = scanned[index].numbers;
    units.enter(scanned[index]);
    auto mask = mask_of(scanned[index]);
    if (mask.empty()) continue;
    if (numbers.empty() && !clean_label(line.text).empty()) {
      heading = fmt::format("{:x}", std::hash<std::string>()(mask));
    }
    builder.add_line({std::move(mask), std::move(line.text), std::string(line.stream), line.number,
                      numbers.empty() ? "" : heading});
    for (std::size_t at = 0; at < numbers.size(); ++at) {
      Reading reading = units.reading_of(scanned[index], at);
      const auto digits = std::string_view(scanned[index].text)
                              .substr(numbers[at].begin, numbers[at].digits_end - numbers[at].begin);
      reading.ambiguity = notation.ambiguity_of(digits, numbers[at].unit);
      reading.long_digits = long_digits(digits, numbers[at].value);
      if (const auto plain = without_bracketed_unit(reading.name); !plain.empty()) {
        reading.identity = fmt::format("{}\n{}", plain, measure_of(reading.unit).dimension);
        reading.identity += std::to_string(++namesakes[reading.identity]);
      }
      builder.add_number(std::move(reading));
    }
  }
}

}  // namespace

void mask_text(std::vector<Line> lines, const Notation& notation, ExtractionBuilder& builder) {
  for (std::size_t begin = 0, end = 1; begin < lines.size(); begin = end++) {
    while (end < lines.size() && lines[end].stream == lines[begin].stream) ++end;
    mask_stream(std::span(lines).subspan(begin, end - begin), notation, builder);
  }
}

}  // namespace holdfast::numbers
