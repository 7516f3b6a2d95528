#include "engine/numbers/text/stated_units.hpp"

#include <utility>

#include "engine/base/text.hpp"
#include "engine/numbers/text/cells.hpp"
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

}  // namespace

std::string SiPrefixes::spelt_out(std::string line) {
  static const Regex seconds(R"(\b(?:s|sec)/(?:op|iter)\b|[(\[](?:s|sec|seconds)[)\]])");
  static const Regex prefixed(R"((\d\.\d+[pnuµμm])([\s|│,;]|$))");
  const bool states_it = contains_any(line, "/([") && seconds.found_in(line);
  in_seconds_ = states_it || (in_seconds_ && !trim(line).empty());
  return in_seconds_ ? prefixed.replace_all(line, R"(\1s\2)") : std::move(line);
}

void StatedUnits::enter(const ScannedLine& line) {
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

Reading StatedUnits::reading_of(const ScannedLine& line, std::size_t index) const {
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

std::string without_bracketed_unit(std::string_view label) {
  for (auto close = label.find_first_of(")]"); close != std::string_view::npos;
       close = label.find_first_of(")]", close + 1)) {
    if (unit_in_label(label.substr(0, close + 1)).empty()) continue;
    return std::string(trim(label.substr(0, label.substr(0, close).find_last_of("(["))))
        .append(label.substr(close + 1));
  }
  return "";
}

}  // namespace holdfast::numbers
