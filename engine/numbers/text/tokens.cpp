#include "engine/numbers/text/tokens.hpp"

#include <algorithm>
#include <limits>

#include "engine/base/text.hpp"
#include "engine/numbers/digits.hpp"
#include "engine/numbers/lines.hpp"
#include "engine/numbers/text/labels.hpp"
#include "engine/numbers/unit_words.hpp"
#include <holdfast/numbers/units.hpp>

namespace holdfast::numbers {
namespace {

/// How far to look ahead or back for context, so that a line takes linear time.
constexpr std::size_t horizon = 120;

std::string_view leading(std::string_view set, std::string_view text) {
  text = text.substr(0, horizon);
  return text.substr(0, text.find_first_not_of(set));
}

/// In "tps: 210 qps: 4202" each word belongs to the number after it. In "block: 4 KiB: 90 MB/s" it does not.
bool labels_next_number(std::string_view text, const Number& number, std::string_view unit) {
  const auto after = text.substr(static_cast<std::size_t>(unit.data() - text.data()) + unit.size(), horizon);
  if (!after.starts_with(':') || unit.data() == text.data() + number.digits_end) return false;
  const auto back = std::min(number.begin, horizon);
  const auto value = trim(after.substr(1));
  const auto next = scan_digits(value);
  return next && ends_as_key(text.substr(number.begin - back, back)) &&
         (better_by_unit(unit) == Better::higher || unit_after(value.substr(next->length)).empty());
}

void take_unit(std::string_view text, Number& number) {
  auto unit = unit_after(text.substr(number.digits_end));
  if (unit.empty()) {
    unit = bracketed_unit_after(text.substr(number.digits_end));
    number.bracketed = !unit.empty();
  } else if (labels_next_number(text, number, unit)) {
    unit = {};
  }
  number.unit = unit;
  number.end = unit.empty() ? number.digits_end
                            : static_cast<std::size_t>(unit.data() - text.data()) + unit.size() +
                                  (number.bracketed ? 1 : 0);
}

/// "1:02.50" and "0:01:05"; the clock times are hidden by now.
bool extend_by_colons(std::string_view text, Number& number) {
  const auto first_end = number.digits_end;
  for (int part = 0; part < 2 && number.whole() && char_at(text, number.digits_end) == ':'; ++part) {
    const auto rest = text.substr(number.digits_end + 1);
    if (leading("0123456789", rest).size() != 2 || rest[0] > '5') break;
    const auto digits = *scan_digits(leading("0123456789.", rest));
    number.value = number.value * 60 + digits.value;
    number.step = digits.step;
    number.end = number.digits_end += 1 + digits.length;
    number.unit = "s";
  }
  return number.digits_end != first_end;
}

/// "0m1.250s" and "1h 2m 3s".
bool extend_by_smaller_units(std::string_view text, Number& number) {
  Number sum = number;
  for (const std::string_view mark : {"h", "m", "min"}) {
    if (!sum.whole() || !text.substr(sum.digits_end).starts_with(mark)) continue;
    auto at = sum.digits_end + mark.size();
    if (char_at(text, at) == ' ') ++at;
    if (!is_digit(char_at(text, at))) continue;
    // A part below sixty has no thousands, so its comma is a decimal one.
    const auto digits = *scan_digits(replace_all(leading("0123456789.,", text.substr(at)), ",", "."));
    if (digits.value >= 60 || char_at(text, at + digits.length) != (mark == "h" ? 'm' : 's')) continue;
    sum.value = sum.value * 60 + digits.value;
    sum.step = digits.step;
    sum.digits_end = at + digits.length;
  }
  if (sum.digits_end == number.digits_end) return false;
  take_unit(text, sum);
  if (sum.unit != "s" && sum.unit != "m" && sum.unit != "min") return false;
  number = sum;
  return true;
}

/// "2 min 5 s" and "1 s 900 ms". Columns are further apart than one space.
bool extend_by_spelt_units(std::string_view text, Number& number) {
  static constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyz";
  const auto unit_at = [&](std::size_t at) {
    return leading(letters, text.substr(at + (char_at(text, at) == ' ' ? 1 : 0)));
  };
  const auto end_of = [&](std::string_view part) {
    return static_cast<std::size_t>(part.data() - text.data()) + part.size();
  };
  const auto first_end = number.digits_end;
  for (auto unit = unit_at(first_end); number.whole();) {
    const auto at = end_of(unit) + 1;
    if (char_at(text, at - 1) != ' ' || !is_digit(char_at(text, at)) || !is_time(unit)) break;
    // In "2 min 5 s max 9 s" it is a label.
    if (unit == "min" && contains(text.substr(at, horizon), "max")) break;
    const auto digits = *scan_digits(text.substr(at));
    const auto smaller = unit_at(at + digits.length);
    const double ratio = convert(1, unit, smaller).value_or(0);
    if (ratio <= 1 || ratio > 3600 || digits.value >= ratio) break;
    // "100s 10ms/step" is a total and then a pace.
    if (char_at(text, end_of(smaller)) == '/') break;
    number = {number.begin, at + digits.length, end_of(smaller), number.value * ratio + digits.value,
              digits.step};
    number.unit = unit = smaller;
  }
  return number.digits_end != first_end;
}

/// "1.234.567 bytes" and "1 234 567 bytes". With fewer groups, or no unit, they could be a fraction or a
/// list.
std::optional<Digits> loosely_grouped(std::string_view rest) {
  const auto lead = leading("0123456789", rest).size();
  const char mark = char_at(rest, lead);
  if (lead == 0 || lead > 3 || !is_among(mark, ". ")) return std::nullopt;
  auto end = lead;
  while (end < horizon && char_at(rest, end) == mark &&
         leading("0123456789", rest.substr(end + 1)).size() == 3)
    end += 4;
  if (end < lead + 8 || unit_after(rest.substr(end)).empty()) return std::nullopt;
  return scan_digits(replace_all(rest.substr(0, end), std::string_view(&mark, 1), ","));
}

/// A comma is a list's in "a,100,200" and "[100,200]", and a decimal point in "1,5 s".
std::optional<Digits> digits_in_context(std::string_view text, std::size_t at) {
  const auto rest = text.substr(at);
  const auto digits = scan_digits(rest);
  if (!digits) return digits;
  // Only as the whole value of a label: a row of a table may well be "8 100 250 ms".
  const auto back = std::min<std::size_t>(at, 16);
  if (ends_as_key(text.substr(at - back, back))) {
    if (const auto grouped = loosely_grouped(rest)) return grouped;
  }
  const auto first_field = rest.substr(0, rest.substr(0, digits->length).find(','));
  const char previous = char_at(text, at - 1);
  const char next = char_at(rest, digits->length);
  if (previous == ',' || (previous == '[' && next == ']')) return scan_digits(first_field);
  if (next != ',' || !is_digit(char_at(rest, digits->length + 1))) return digits;
  const auto decimal = scan_digits(rest, true);
  const bool has_unit = !unit_after(rest.substr(decimal->length)).empty();
  return has_unit && decimal->length > digits->length ? decimal : scan_digits(first_field);
}

bool is_hash(std::string_view rest) {
  const auto hex = leading("0123456789abcdef", rest);
  if (hex.size() < 7) return false;
  const auto uuid = leading("0123456789abcdef-", rest);
  if (uuid.size() == 36 && hex.size() == 8) return true;
  const auto letters = std::ranges::count_if(hex, is_letter);
  return !word_char_at(rest, hex.size()) &&
         (letters > 0 ? !is_among(char_at(rest, hex.size()), "+-") : hex.size() >= 32);
}

bool follows_version_word(std::string_view before) {
  before = before.substr(before.size() - std::min<std::size_t>(before.size(), 16));
  before = before.substr(0, before.find_last_not_of(" :=\"") + 1);
  if (!ends_with_any(before, "ersion", "ERSION")) return false;
  return !is_letter(char_at(before, before.size() - 8));
}

/// Whether the digits of a number with no unit run on into a name: "3rd", "1.2.3", "8-core", "1#file".
bool runs_into_name(std::string_view text, const Number& number) {
  const auto rest = text.substr(number.end);
  const char next = char_at(rest, 0);
  if (next == '.' && word_char_at(rest, 1)) return true;
  if (is_among(next, "-#/") && is_letter(char_at(rest, 1))) return true;
  if (!word_char_at(rest, 0)) return false;
  // GNU time writes "0.01user" and "107minor".
  const auto word = leading("abcdefghijklmnopqrstuvwxyz", rest);
  return word_char_at(rest, word.size()) || word.size() < (number.whole() ? 4 : 1);
}

bool may_start_number(std::string_view text, std::size_t at, bool after_number) {
  const char c = text[at];
  const char previous = char_at(text, at - 1);
  if (is_digit(c)) return previous != '#' || char_at(text, at - 2) == '#';
  if (c != '.' && c != '-' && c != '+' && !text.substr(at).starts_with("\u2212")) return false;
  return !after_number && previous != c && !is_letter(previous) && !is_digit(previous) &&
         !is_among(previous, ")]/");
}

std::optional<Number> finite_at(std::string_view text, std::size_t at) {
  // zstd and others write a ratio as "x2.4".
  const bool ratio = text[at] == 'x';
  const auto digits = digits_in_context(text, at + (ratio ? 1 : 0));
  if (!digits || is_hash(text.substr(at)) || follows_version_word(text.substr(0, at))) return std::nullopt;
  const auto end = at + digits->length + (ratio ? 1 : 0);
  Number number{at, end, end, digits->value, digits->step};
  if (ratio) {
    number.unit = "x";
    return number.whole() || runs_into_name(text, number) ? std::nullopt : std::optional(number);
  }
  if (is_digit(text[at]) && (extend_by_colons(text, number) || extend_by_smaller_units(text, number) ||
                             extend_by_spelt_units(text, number)))
    return number;
  take_unit(text, number);
  if (number.unit.empty() && runs_into_name(text, number)) return std::nullopt;
  return number;
}

/// "nan" or "inf" where a number would stand, and not as a word in a sentence.
std::optional<Number> non_finite_at(std::string_view text, std::size_t at) {
  if (!is_among(text[at], "nNiI")) return std::nullopt;
  const auto written = leading("nNaAiIfFtTyY", text.substr(at));
  const auto word = lower(written);
  if (word != "nan" && word != "inf" && word != "infinity") return std::nullopt;
  Number number{at, at + word.size(), 0, std::numeric_limits<double>::quiet_NaN()};
  take_unit(text, number);
  if (!number.unit.empty()) return number;
  if (word_char_at(text, number.end)) return std::nullopt;

  const auto back = std::min(at, horizon);
  const auto before = text.substr(at - back, back);
  const bool assigned = is_among(char_at(before, before.find_last_not_of(" \t+-")), ":=");
  const auto after = trim(text.substr(number.end, horizon));
  const auto next_word = after.substr(0, after.find(' '));
  const bool ends_field = after.empty() || is_among(after[0], ",;|)]") ||
                          text.substr(number.end).starts_with("  ") || lower(next_word) == word ||
                          std::ranges::any_of(next_word, is_digit);
  // "INF" is also a log level.
  const bool stands_alone = ends_field && written != "INF" && !is_among(char_at(after, 0), ":=");
  return assigned || stands_alone ? std::optional(number) : std::nullopt;
}

/// The end of the arguments of "test[10]", "fib(20)" or "sum<int, 8>"; `at` itself if they hold measurements.
std::size_t skip_arguments(std::string_view text, std::size_t at) {
  const char open = text[at];
  const auto ahead = text.substr(at, horizon);
  const auto close = ahead.find(open == '[' ? ']' : open == '(' ? ')' : '>');
  if (close == std::string_view::npos) return at;
  const auto inside = ahead.substr(1, close - 1);
  if (open == '(') {
    const auto digits = scan_digits(inside);
    const bool last = trim(text.substr(at + close + 1, horizon)).empty();
    if (digits && is_time(inside.substr(digits->length)) && last) return at;
    if (contains_any(inside, "=:") && last) return at;
  }
  return at + close + 1;
}

/// Whether the digits after `name` and a colon or equals sign belong to it: "main.cpp:12", "copy/threads:8".
bool takes_argument(std::string_view name, std::string_view rest) {
  if (name.size() > horizon || !is_digit(char_at(rest, 1))) return false;
  const auto argument = leading("0123456789", rest.substr(1));
  const auto after = rest.substr(1 + argument.size(), horizon);
  if (after.starts_with('.') || is_letter(char_at(after, 0))) return false;
  if (rest[0] == ':' && (name == "localhost" || std::ranges::count(name, '.') == 3)) return true;
  const auto extension = name.substr(name.rfind('.') + 1);
  if (rest[0] == ':' && extension != name &&
      contains(" c cc cpp h hpp go rs py js ts java rb ", " " + std::string(extension) + " ")) {
    return true;
  }
  return contains(name, "/") && !measure_of(name).known &&
         (after.starts_with('/') || is_digit(char_at(trim(after), 0)));
}

std::size_t skip_name(std::string_view text, std::size_t begin) {
  const bool is_flag = char_at(text, begin - 1) == '-' && is_among(char_at(text, begin - 2), " -");
  std::size_t at = begin;
  while (at < text.size()) {
    const char c = text[at];
    if (const auto length = word_char_at(text, at)) {
      at += length;
    } else if (is_among(c, "-./#@\\") && word_char_at(text, at + 1)) {
      at += 1;
    } else if (starts_with_any(text.substr(at), "::", "/-")) {
      at += 2;
    } else if (is_among(c, "[(<") && skip_arguments(text, at) > at) {
      at = skip_arguments(text, at);
    } else if ((c == '=' && is_flag) ||
               (is_among(c, ":=") && takes_argument(text.substr(begin, at - begin), text.substr(at)))) {
      ++at;
    } else {
      break;
    }
  }
  return at;
}

/// In "999 ± 3 us" and "0.1/0.2/0.4 ms" the last unit serves them all.
void share_units(ScannedLine& line) {
  for (auto index = line.numbers.size(); index-- > 1;) {
    auto& previous = line.numbers[index - 1];
    const auto& unit = line.numbers[index].unit;
    if (!previous.unit.empty() || unit.empty() || unit == "%") continue;
    const auto raw = line.before(index);
    if (is_plus_minus(raw) || is_range_mark(raw) || raw == "/") previous.unit = unit;
  }
}

}  // namespace

bool is_plus_minus(std::string_view between) {
  // The second is the first, printed to a console that took UTF-8 for Latin-1.
  return is_any(trim(between), "±", "Â±", "+/-", "+-");
}

bool is_range_mark(std::string_view between) {
  return between == "-" || between == "–" || trim(between) == "..";
}

std::size_t word_char_at(std::string_view text, std::size_t at) {
  const char c = char_at(text, at);
  if (is_letter(c) || is_digit(c) || c == '_') return 1;
  const auto lead = static_cast<unsigned char>(c);
  return lead >= 0xC3 && lead <= 0xDF && at + 1 < text.size() && !text.substr(at).starts_with("\u00D7") ? 2
                                                                                                        : 0;
}

std::vector<Cell> cells_between_gaps(std::string_view text, std::size_t spaces) {
  std::vector<Cell> cells;
  for (auto at = text.find_first_not_of(" \t"); at != std::string_view::npos;) {
    const auto end = std::min(text.find_first_of(" \t", at), text.size());
    const auto gap = cells.empty() ? "\t" : text.substr(cells.back().end, at - cells.back().end);
    if (gap.size() >= spaces || contains(gap, "\t")) cells.push_back({at, end});
    cells.back().end = end;
    at = cells.size() < widest_header ? text.find_first_not_of(" \t", end) : std::string_view::npos;
  }
  return cells;
}

std::string_view ScannedLine::before(std::size_t index) const {
  const auto begin = index == 0 ? 0 : numbers[index - 1].end;
  return std::string_view(text).substr(begin,
                                       (index < numbers.size() ? numbers[index].begin : text.size()) - begin);
}

ScannedLine scan_line(std::string_view raw) {
  ScannedLine line{hide_moments(raw)};
  const std::string_view text = line.text;
  for (std::size_t at = 0; at < text.size();) {
    const bool after_number = !line.numbers.empty() && line.numbers.back().end == at;
    const bool ratio = text[at] == 'x' && is_digit(char_at(text, at + 1));
    auto number =
        ratio || may_start_number(text, at, after_number) ? finite_at(text, at) : non_finite_at(text, at);
    if (number) {
      at = number->end;
      line.numbers.push_back(std::move(*number));
      refuse_beyond_limit(line.numbers.size(), "numbers");
    } else {
      at = word_char_at(text, at) ? skip_name(text, at) : at + 1;
    }
  }
  share_units(line);
  return line;
}

std::optional<Number> lone_number(std::string_view text) {
  text = trim(text);
  if (text.empty() || text.size() > horizon) return std::nullopt;
  if (const auto digits = scan_digits(text, true);
      digits && digits->length == text.size() && !is_hash(text)) {
    return Number{0, text.size(), text.size(), digits->value, digits->step};
  }
  const auto line = scan_line(text);
  if (line.numbers.size() != 1 || line.numbers[0].end != text.size()) return std::nullopt;
  const auto sign = line.before(0);
  return sign.empty() || sign == "-" || sign == "+" ? std::optional(line.numbers[0]) : std::nullopt;
}

}  // namespace holdfast::numbers
