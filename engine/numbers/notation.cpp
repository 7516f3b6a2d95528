#include "engine/numbers/notation.hpp"

#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/numbers/digits.hpp"
#include "engine/numbers/text/labels.hpp"
#include "engine/numbers/text/tokens.hpp"
#include "engine/numbers/unit_words.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::numbers {
namespace {

enum class Form {
  other,
  either_comma,   // 1,500
  either_point,   // 1.500
  decimal_comma,  // 1,5
  decimal_point,  // 1.5
  comma_groups,   // 1,500,000 and 1,500.5
  point_groups,   // 1.500.000 and 1.500,5
  groups_or_list  // 100,200,300
};

Form form_of(std::string_view numeral) {
  const auto first = numeral.find_first_of(".,");
  if (first == std::string_view::npos) return Form::other;
  const char mark = numeral[first];
  std::size_t end = first;
  if (first <= 3 && numeral[0] != '0') {
    while (char_at(numeral, end) == mark &&
           std::min(numeral.find_first_of(".,", end + 1), numeral.size()) == end + 4)
      end += 4;
  }
  const auto rest = numeral.substr(end);
  if (rest.find_first_of(".,", 1) != std::string_view::npos) return Form::other;
  if (end == first) return mark == ',' ? Form::decimal_comma : Form::decimal_point;
  if (rest.starts_with(mark)) return Form::other;
  if (rest.empty() && end == first + 4) return mark == ',' ? Form::either_comma : Form::either_point;
  if (mark == '.') return Form::point_groups;
  return rest.empty() && first == 3 ? Form::groups_or_list : Form::comma_groups;
}

struct Numeral {
  std::size_t at;
  std::string_view text;
  Form form;
  bool has_unit;
};

/// Each run of digits, points and commas that is no part of a name, of a list in brackets or of a CSV row.
void each_numeral(std::string_view line, const auto& visit) {
  const bool is_csv = !contains_any(line, " \t:=;") && contains(line, ",");
  constexpr std::string_view digits = "0123456789";
  for (auto at = line.find_first_of(digits); at != std::string_view::npos && !is_csv;) {
    auto text = line.substr(at, line.find_first_not_of("0123456789.,", at) - at);
    text = text.substr(0, text.find_last_of(digits) + 1);
    const char before = char_at(line, at - 1);
    const auto after = line.substr(at + text.size());
    const bool follows_number = (before == 'm' || before == '/') && is_digit(char_at(line, at - 2));
    const bool in_name = is_letter(before) || contains("_./,#", std::string_view(&before, 1));
    const bool in_brackets =
        (before == '(' || before == '[' || before == '<') && after.find_first_of(")]>") == 0;
    if (const Form form = form_of(text); form != Form::other && (follows_number || !in_name) && !in_brackets)
      visit(Numeral{at, text, form, !unit_after(after).empty() || is_plus_minus(trim(after).substr(0, 2))});
    at = line.find_first_of(digits, at + text.size());
  }
}

/// With four groups and no unit, it is more likely an IP address.
bool is_point_grouped(const Numeral& numeral) {
  return numeral.form == Form::point_groups &&
         (numeral.has_unit || std::ranges::count(numeral.text, '.') != 3);
}

}  // namespace

Notation::Notation(const std::vector<Line>& lines, DecimalMark stated) : stated_(stated) {
  static const Regex comma_between_digits(R"(\d,\d)");
  const auto has_comma = [](const Line& line) { return comma_between_digits.found_in(line.text); };
  if (stated != DecimalMark::unknown || std::ranges::none_of(lines, has_comma)) return;
  for (const auto& line : lines) note(line.text);
}

// A number with no unit shows little: "0,1" may list two CPUs, and "3.11" may be a version.
void Notation::note(std::string_view line) {
  each_numeral(line, [&](const Numeral& numeral) {
    const bool point_grouped = is_point_grouped(numeral);
    point_groups_ |= point_grouped;
    decimal_comma_ |= numeral.has_unit && (point_grouped || numeral.form == Form::decimal_comma);
    decimal_point_ |=
        numeral.form == Form::comma_groups || (numeral.has_unit && numeral.form == Form::decimal_point);
    pair_as_value_ |= numeral.form == Form::decimal_comma && trim(line).ends_with(numeral.text) &&
                      numeral.text[numeral.text.size() - 2] != ',' && ends_as_key(line.substr(0, numeral.at));
  });
}

bool Notation::uses_comma() const {
  return stated_ == DecimalMark::comma || (decimal_comma_ && !decimal_point_);
}

std::string Notation::with_decimal_points(std::string_view text) const {
  std::string plain(text);
  if (stated_ != DecimalMark::comma && !decimal_comma_) return plain;
  each_numeral(text, [&](const Numeral& numeral) {
    const bool swaps = uses_comma() ? is_point_grouped(numeral) || numeral.form == Form::either_comma ||
                                          numeral.form == Form::decimal_comma ||
                                          (numeral.form == Form::either_point &&
                                           (point_groups_ || stated_ == DecimalMark::comma))
                                    : is_point_grouped(numeral) && numeral.has_unit;
    for (auto at = numeral.at; swaps && at < numeral.at + numeral.text.size(); ++at)
      plain[at] = text[at] == ',' ? '.' : text[at] == '.' ? '_' : text[at];
  });
  return plain;
}

Ambiguity Notation::ambiguity_of(std::string_view digits, std::string_view unit) const {
  if (stated_ != DecimalMark::unknown || !contains(digits, ",") || (decimal_point_ && !decimal_comma_))
    return Ambiguity::none;
  const Form form = form_of(digits.substr(std::min(digits.find_first_of("0123456789"), digits.size())));
  if (form == Form::groups_or_list && unit.empty()) return Ambiguity::list;
  return form == Form::either_comma ? Ambiguity::decimal_comma : Ambiguity::none;
}

}  // namespace holdfast::numbers
