#include "engine/markdown/quotes.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/markdown/comments.hpp"
#include "engine/numbers/digits.hpp"
#include "engine/numbers/text/tokens.hpp"
#include "engine/numbers/unit_words.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::markdown {
namespace {

using namespace numbers;

constexpr double default_tolerance = 0.1;
/// How far before its marker a number may stand.
constexpr std::size_t quote_reach = 2000;

/// Line and column of offsets that only ever grow. Columns count characters.
class Cursor {
 public:
  explicit Cursor(std::string_view text)
      : text_(text), at_(text.size() - without_byte_order_mark(text).size()) {}

  std::pair<int, int> at(std::size_t offset) {
    for (; at_ < offset; ++at_) {
      if (text_[at_] == '\n') {
        ++line_;
        column_ = 1;
      } else if ((text_[at_] & 0xC0) != 0x80) {
        ++column_;
      }
    }
    return {line_, column_};
  }

 private:
  std::string_view text_;
  std::size_t at_;
  int line_ = 1;
  int column_ = 1;
};

/// Reads "parser/p50 ±5%" into the quote's check, number and bound, and returns the tolerance.
Result<double> read_marker(std::string_view body, Quote& quote) {
  static const Regex bounded(R"((?is)^(.*?)\s+(max|min|(?:±|\+/?-)\s*(.*))$)");
  double tolerance = default_tolerance;
  if (const auto match = bounded.find(body); !match.empty()) {
    body = match[1];
    quote.bound = lower(match[2]);
    if (match[3].data()) {
      const auto fraction = parse_fraction(match[3]);
      if (!fraction) return Failure{"the marker's tolerance " + fraction.error()};
      tolerance = *fraction;
    }
  }
  const auto slash = body.find('/');
  quote.check = trim(body.substr(0, slash));
  quote.number = slash == std::string_view::npos ? "" : trim(body.substr(slash + 1));
  if (quote.check.empty() || quote.number.empty()) {
    return Failure{"a marker names a check and one of its numbers: <!-- holdfast: CHECK/NUMBER -->"};
  }
  return tolerance;
}

/// The word that `text` starts with, after any spaces.
std::string first_word(std::string_view text) {
  static const Regex word(R"(^[\s\pZ]*([\pL\p{So}\x{FFFD}&′″][^\s\pZ.,;:|)]{0,30}))");
  const auto match = word.find(text);
  return match.empty() ? "" : std::string(match[1]);
}

/// Finds the last number in `text`, which starts at `offset`, and returns what its last digit is worth.
Result<double> read_quoted(std::string_view text, std::size_t offset, Quote& quote) {
  const PlainText plain = without_markup(text);
  const auto line = scan_line(plain.text);
  if (line.numbers.empty() || !std::isfinite(line.numbers.back().value)) {
    return Failure{"there is no number before this marker"};
  }
  const auto& number = line.numbers.back();
  const auto written = [&](std::size_t end) {
    return text.substr(plain.origins[number.begin], plain.origins[end] - plain.origins[number.begin]);
  };
  quote.quoted = {number.value, number.unit};
  quote.digits = written(number.digits_end);
  quote.offset = offset + plain.origins[number.begin];
  const auto after = std::string_view(plain.text).substr(number.digits_end);
  if (number.unit.empty()) quote.unread = first_word(after);
  static const Regex power_follows(R"(^[\s\pZ]*[\p{No}⁺⁻^{])"), is_power(R"((?:\^[\s({]*|\pN⁄|\\times\s*)$)");
  const auto digits = scan_digits(quote.digits, true);
  if (!digits || digits->length != quote.digits.size() || power_follows.found_in(after) ||
      is_power.found_in(std::string_view(plain.text).substr(0, number.begin))) {
    return Failure{
        fmt::format("'{}' cannot be kept up to date: write it as one number and a unit, with no "
                    "superscript, fraction or markup in it",
                    written(number.end))};
  }
  // The last group of "1 200 000" or the tail of "1,5" must not pass for the whole number.
  const auto before = std::string_view(line.text).substr(0, number.begin);
  const bool split = is_digit(char_at(before, before.size() - 2)) && line.numbers.size() > 1 &&
                     (before.ends_with(',') || (text[plain.origins[number.begin] - 1] == ' ' &&
                                                quote.digits.substr(0, quote.digits.find('.')).size() == 3));
  if (split) return Failure{"the digits before this marker could be one number or two: write 1,200 or 1.5"};
  const auto joint = line.numbers.size() > 1 ? line.before(line.numbers.size() - 1) : "";
  if (is_plus_minus(joint))
    return Failure{"the number before this marker is a margin: put the marker before the ±"};
  if (is_range_mark(joint) && quote.bound != "max") {
    return Failure{
        "the number before this marker ends a range: quote one number, or end the marker with max"};
  }
  return number.step;
}

/// For a number with no unit of its own: the one after its marker, or the one that a table states in its
/// column's header or its row's first cell.
void find_unit(std::string_view document, const Comment& comment, Quote& quote) {
  constexpr std::size_t reach = 60;
  if (quote.unread.empty()) {
    const auto rest = document.substr(comment.end, reach);
    const std::string after =
        without_markup(rest.substr(0, std::min(rest.find_first_of("\n|"), rest.find("<!--")))).text;
    quote.quoted.unit = unit_after(after);
    if (quote.quoted.unit.empty() && !is_plain_ascii(first_word(after))) quote.unread = first_word(after);
  }
  if (!quote.quoted.unit.empty() || !is_plain_ascii(quote.unread)) return;
  static const Regex foreign_unit(R"([(\[]([^()\[\]]*[^\x00-\x7F][^()\[\]]*)[)\]]$)");
  for (const std::string_view label : {comment.column_label, comment.row_label}) {
    quote.quoted.unit = unit_in_label(label.substr(0, quote_reach));
    if (!quote.quoted.unit.empty()) return quote.unread.clear();
    if (const auto match = foreign_unit.find(label); !match.empty()) return void(quote.unread = match[1]);
  }
}

void set_limits(Quote& quote, double step, double tolerance) {
  const double low = quote.quoted.value - step / 2;
  const double high = quote.quoted.value + step / 2;
  // "Under 1 s" is a bound as it stands: with a margin it would pass at 1.6 s.
  if (quote.bound != "max")
    quote.min = quote.bound == "min" ? quote.quoted.value : low - std::abs(low) * tolerance;
  if (quote.bound != "min")
    quote.max = quote.bound == "max" ? quote.quoted.value : high + std::abs(high) * tolerance;
}

/// A `max` rounds up and a `min` down, so that the sentence stays true. Adds to `decimals` where that gives
/// zero.
double rounded_outward(const Quote& quote, double value, std::size_t& decimals) {
  const double sign = quote.bound == "max" ? 1 : -1;
  for (double step = scan_digits(quote.digits, true)->step;; step /= 10, ++decimals) {
    // The slack keeps 0.3 / 0.1 from counting as more than 3.
    const double steps = sign * value / step;
    const double rounded = sign * std::ceil(steps - std::abs(steps) * 1e-15) * step;
    if (!std::isfinite(rounded)) return value;
    if (rounded != 0 || value == 0 || decimals >= 30) return rounded;
  }
}

/// From 1 to 30.
std::ptrdiff_t significant_digits(std::string_view digits) {
  digits.remove_prefix(std::min(digits.find_first_of("123456789"), digits.size()));
  return std::clamp<std::ptrdiff_t>(std::ranges::count_if(digits, is_digit), 1, 30);
}

std::string with_groups(std::string digits, std::string_view separator) {
  const auto first = digits.find_first_not_of("+-");
  for (auto at = std::min(digits.find('.'), digits.size()); at > first + 3;)
    digits.insert(at -= 3, separator);
  return digits;
}

}  // namespace

Quotes find_quotes(std::string_view document) {
  Quotes found;
  if (!contains(lower(document), "holdfast")) return found;
  Cursor cursor(document);
  std::size_t previous_end = 0;
  for (const auto& comment : comments_in(document)) {
    // Editors and habit give a comment no-break spaces and extra dashes.
    static const Regex padding(R"(^[\s\x{A0}-]+|[\s\x{A0}]-+$)");
    const std::string plain = replace_all(padding.replace_all(comment.body, ""), "\u00A0", " ");
    const auto body = trim(plain);
    const auto word = lower(body.substr(0, 8));
    const auto rest = trim(body.substr(word.size()));
    // "holdfast parser/p50" is a marker that lacks its colon; "holdfast checks this table" is a remark.
    const bool slip = is_blank(char_at(body, 8)) && contains(rest.substr(0, rest.find(' ')), "/");
    if (word != "holdfast" || !(rest.starts_with(':') || slip)) continue;
    if (comment.in_code_block) {
      Quote example;
      std::tie(example.line, example.column) = cursor.at(comment.begin);
      if (!slip && read_marker(trim(rest.substr(1)), example))
        found.in_code_blocks.push_back(std::move(example));
      continue;
    }

    const auto begin =
        std::max({comment.paragraph, previous_end, comment.begin - std::min(comment.begin, quote_reach)});
    previous_end = comment.end;
    Quote quote;
    const auto tolerance = !comment.closed ? Failure{"this marker is not closed with -->"}
                           : slip          ? Failure{"this marker needs a colon after 'holdfast'"}
                                           : read_marker(trim(rest.substr(1)), quote);
    const auto step =
        tolerance ? read_quoted(document.substr(begin, comment.begin - begin), begin, quote) : tolerance;
    if (!step) {
      const auto [line, column] = cursor.at(comment.begin);
      found.problems.push_back({step.error(), line, column});
      continue;
    }
    if (quote.quoted.unit.empty()) find_unit(document, comment, quote);
    quote.step = *step;
    set_limits(quote, *step, *tolerance);
    std::tie(quote.line, quote.column) = cursor.at(quote.offset);
    found.quotes.push_back(std::move(quote));
  }
  return found;
}

std::string restate(const Quote& quote, double value) {
  // As in scan_digits(), the commas of "0,025" and "1234,567" separate no groups.
  static const Regex parts(
      R"(^(?:[+-]|−)?(?:[1-9]\d{0,2}(?:([^\d.eE]+)\d{3})+|\d*)(?:([.,])(\d+))?([eE].*)?$)");
  const auto match = parts.find(quote.digits);
  if (match.empty()) return fmt::format("{}", value);
  auto decimals = std::min<std::size_t>(match[3].size(), 30);
  if (quote.bound == "max" || quote.bound == "min") value = rounded_outward(quote, value, decimals);
  const auto mantissa = std::string_view(quote.digits).substr(0, quote.digits.size() - match[4].size());
  std::string text = match[4].empty() ? fmt::format("{:.{}f}", value, decimals)
                                      : fmt::format("{:.{}e}", value, significant_digits(mantissa) - 1);
  // "0 ms" would promise nothing, so a value that rounds away gets the digits it needs.
  for (auto more = decimals + 1; value != 0 && quote.quoted.value != 0 && more < 30; ++more) {
    if (text.find_first_of("123456789") != std::string::npos) break;
    text = fmt::format("{:.{}f}", value, more);
  }
  if (text.find_first_not_of("-0.") == std::string::npos && text.starts_with('-')) text.erase(0, 1);
  if (!match[4].empty()) {
    static const Regex padded(R"(e\+?(-?)0?(\d))");
    const bool terse = !contains(match[4], "+") && !contains(match[4], "-0");
    if (terse) text = padded.replace_all(text, R"(e\1\2)");
    text = replace_all(text, "e", match[4].substr(0, 1));
  } else if (!match[1].empty()) {
    text = with_groups(text, match[1]);
  }
  if (match[2] == ",") {
    // Three decimals after a comma may read back as thousands.
    const auto with_comma = replace_all(text, ".", ",");
    const auto read = scan_digits(with_comma, true);
    if (read && read->value == scan_digits(text)->value) text = with_comma;
  }
  if (quote.digits.starts_with('+') && !text.starts_with('-')) text.insert(0, "+");
  if (quote.digits.starts_with("−") && text.starts_with('-')) text.replace(0, 1, "−");
  return text;
}

}  // namespace holdfast::markdown
