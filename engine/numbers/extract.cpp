#include "engine/numbers/extract.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/numbers/digits.hpp"
#include "engine/numbers/formats/results.hpp"
#include "engine/numbers/notation.hpp"
#include "engine/numbers/text/masking.hpp"
#include "engine/numbers/text/tokens.hpp"

namespace holdfast::numbers {
namespace {

/// The one number in what a user's pattern picked out.
Result<Number> number_in_match(std::string_view text) {
  if (auto number = lone_number(text)) return *number;
  auto numbers = scan_line(text).numbers;
  const auto shown = printable(shorten(text, 100));
  if (numbers.size() > 1) {
    return Failure{fmt::format("the match '{}' holds several numbers: put a group around one", shown)};
  }
  if (numbers.empty()) return Failure{fmt::format("the match '{}' holds no number", shown)};
  return numbers[0];
}

}  // namespace

Extraction extract(const std::vector<Stream>& streams, const ExtractOptions& options) {
  const auto& format = options.format;
  if (const auto names = format_names(); !format.empty() && std::ranges::count(names, format) == 0) {
    throw Error(fmt::format("there is no format '{}': use one of {}", format, join(names, ", ")));
  }
  Output output{visible_lines(streams, options)};
  if (format != "text") output = split_off_json(std::move(output.lines));
  ExtractionBuilder builder;
  auto found = format == "text" || format == "json" ? "" : read_harnesses(output, format, builder);
  const bool is_masked = found.empty();
  const Notation notation(output.lines, is_masked ? options.decimal_mark : DecimalMark::point);
  if (is_masked) {
    mask_json(output.documents, builder);
    if (format != "json") mask_text(std::move(output.lines), notation, builder);
    found = format == "json" || !output.documents.empty() ? "json" : "text";
  }
  for (const auto& error : output.cut_off_json) builder.add_error(error);
  Extraction extraction = std::move(builder).finish(found);
  extraction.may_have_decimal_comma = notation.may_have_decimal_comma();
  if (is_masked) (format == "json" ? extraction.unread : extraction.read_as_text) = output.invalid_json;
  return extraction;
}

bool glob_reaches(std::string_view glob, std::string_view name, bool secondary) {
  if (!secondary) return glob_match(glob, name);
  // The colons of "tests::*" belong to the benchmark's name.
  const auto colon = glob.rfind(':');
  if (colon == std::string_view::npos || char_at(glob, colon - 1) == ':') return false;
  const auto cut = name.rfind(':');
  return glob_match(glob.substr(0, colon), name.substr(0, cut)) &&
         glob_match(glob.substr(colon + 1), name.substr(cut + 1));
}

Result<Reading> match_last(const std::vector<Stream>& streams, const Regex& pattern,
                           DecimalMark decimal_mark) {
  for (auto index = streams.size(); index-- > 0;) {
    const Stream& stream = streams[index];
    std::string text;
    const auto lines = visible_lines({stream}, {});
    for (const auto& line : lines) text.append(line.text).push_back('\n');
    // ^ and $ are the ends of a line, as in `from` and `drop`, yet a pattern may still span lines.
    const auto by_line = Regex::compile("(?m)" + pattern.pattern());
    Regex::Match last;
    for (std::size_t from = 0; from <= text.size();) {
      auto match = by_line->find(text, from);
      if (match.empty()) break;
      from =
          static_cast<std::size_t>(match[0].data() - text.data()) + std::max<std::size_t>(match[0].size(), 1);
      if (!match[0].empty()) last = std::move(match);
    }
    if (last.empty()) continue;

    const Notation notation(lines, decimal_mark);
    // The blank keeps a lone "1,500" from looking like a row of a CSV file.
    const auto picked = notation.with_decimal_points(fmt::format(" {}", last[last.size() > 1 ? 1 : 0]));
    const auto number = number_in_match(trim(picked));
    if (!number) return Failure{number.error()};
    if (!std::isfinite(number->value)) {
      return Failure{fmt::format("the match '{}' is not a finite number", printable(shorten(last[0], 100)))};
    }
    const auto line = 1 + std::count(text.cbegin(), text.cbegin() + (last[0].data() - text.data()), '\n');
    const auto digits = trim(picked).substr(number->begin, number->digits_end - number->begin);
    return Reading{.value = number->value,
                   .unit = number->unit,
                   .step = number->step,
                   .better = better_by_unit(number->unit),
                   .stream = std::string(stream.name),
                   .line = static_cast<int>(line),
                   .own_unit = number->bracketed ? std::optional<std::string>("") : std::nullopt,
                   .ambiguity = notation.ambiguity_of(digits, number->unit),
                   .long_digits = long_digits(digits, number->value)};
  }
  return Failure{fmt::format("nothing in the output matches '{}'", pattern.pattern())};
}

}  // namespace holdfast::numbers
