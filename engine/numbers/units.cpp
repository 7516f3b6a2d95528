#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/numbers/digits.hpp"
#include "engine/numbers/unit_words.hpp"
#include <holdfast/numbers/units.hpp>

namespace holdfast::numbers {
namespace {

/// Word processors and some keyboards put these between a number and its unit.
std::string with_plain_spaces(std::string_view text) {
  std::string plain(text);
  for (const auto* space : {"\u00A0", "\u202F", "\u2009", "\t"}) plain = replace_all(plain, space, " ");
  return std::string(trim(plain));
}

/// "1 000 000" and "1.000,5" in the form that scan_digits reads.
std::string with_plain_groups(std::string text) {
  const auto end = std::min(text.find_first_not_of("+-0123456789., "), text.size());
  const auto comma = text.rfind(',', end);
  for (std::size_t at = 1; at + 1 < end; ++at) {
    const bool groups = text[at] == ' ' || (text[at] == '.' && comma != std::string::npos && at < comma);
    if (groups && is_digit(text[at - 1]) && is_digit(text[at + 1])) text[at] = '_';
  }
  return text;
}

bool could_be_unit(std::string_view unit) {
  if (unit.empty()) return true;
  const bool starts_well = is_letter(unit[0]) || unit[0] == '%' || unit[0] == '/' || (unit[0] & 0x80) != 0;
  return starts_well && unit.find_first_of(",;<>=") == std::string_view::npos &&
         (contains(unit, "/") || std::ranges::none_of(unit, is_digit));
}

/// "Mb" and "mb/s": fails with both spellings.
std::optional<Failure> bits_or_bytes(std::string_view typed, std::string_view digits, std::string_view unit) {
  const auto size = trim(unit.substr(0, unit.find('/')));
  if (!size.ends_with('b') || measure_of(size).dimension != "size" || size == lower(size.substr(0, 1)) + "ib")
    return {};
  std::string prefix(size.substr(0, size.size() - 1));
  if (!prefix.empty() && prefix[0] >= 'a' && prefix[0] != 'k') prefix[0] = static_cast<char>(prefix[0] - 32);
  return Failure{fmt::format("'{0}' could mean bytes or bits: write {1} {2}B{3} or {1} {2}bit{3}", typed,
                             digits, prefix, unit.substr(size.size()))};
}

std::optional<Failure> thousands_or_decimals(std::string_view text) {
  const std::string typed = shorten(with_plain_spaces(text), 200);
  const std::string plain = with_plain_groups(typed);
  const auto digits = scan_digits(plain, true);
  if (!digits || digits->step != 1 || std::abs(digits->value) >= 1e6 ||
      std::ranges::count(plain.substr(0, digits->length), ',') != 1)
    return {};
  return Failure{fmt::format("'{}' could mean two things: write {} or {}", typed, replace_all(typed, ",", ""),
                             replace_all(typed, ",", "."))};
}

/// "1h30m" and "2m 5s", from `first`, the number before the first unit, and `rest`, all after it.
std::optional<double> compound_seconds(double first, std::string_view rest) {
  double total = 0;
  for (double value = first;;) {
    const auto cut = std::min(rest.find_first_of("0123456789"), rest.size());
    const auto unit = trim(rest.substr(0, cut));
    const auto seconds = convert(value, lower(unit), "s");
    if (!seconds || first < 0) return std::nullopt;
    total += *seconds;
    const auto next = scan_digits(rest.substr(cut));
    if (!next) return std::isfinite(total) ? std::optional(total) : std::nullopt;
    value = next->value;
    rest.remove_prefix(cut + next->length);
  }
}

}  // namespace

Result<Quantity> parse_quantity(std::string_view text) {
  const std::string typed = shorten(with_plain_spaces(text), 200);
  const std::string plain = with_plain_groups(typed);
  const auto digits = scan_digits(plain, true);
  if (!digits) return Failure{fmt::format("'{}' is not a number: write one like 40 ms, 2 MiB or 10%", typed)};
  if (!std::isfinite(digits->value)) return Failure{fmt::format("'{}' is too large", typed)};

  const auto number = std::string_view(plain).substr(0, digits->length);
  const auto unit = trim(std::string_view(plain).substr(digits->length));
  if (auto failure = thousands_or_decimals(text)) return *failure;
  if (!could_be_unit(unit)) {
    if (const auto seconds = compound_seconds(digits->value, unit)) return Quantity{*seconds, "s"};
    return Failure{fmt::format("'{}' is not a number and a unit, such as 40 ms, 2 MiB or 10%", typed)};
  }
  if (auto failure = bits_or_bytes(typed, number, unit)) return *failure;
  return Quantity{digits->value, is_time(unit) ? lower(unit) : std::string(unit)};
}

Result<Seconds> parse_duration(std::string_view text) {
  if (auto failure = thousands_or_decimals(text)) return *failure;
  const auto quantity = parse_quantity(text);
  std::optional<double> seconds;
  if (quantity) seconds = convert(quantity->value, quantity->unit.empty() ? "s" : lower(quantity->unit), "s");
  const auto typed = shorten(trim(text), 200);
  if (!seconds)
    return Failure{fmt::format("'{}' is not a duration: write one like 90s, 10m or 1h30m", typed)};
  if (*seconds <= 0) return Failure{fmt::format("'{}' is not above zero", typed)};
  // Clocks count nanoseconds in 64 bits.
  if (*seconds > 366 * 86400.0) return Failure{fmt::format("'{}' is longer than a year", typed)};
  return Seconds(*seconds);
}

Result<double> parse_fraction(std::string_view text) {
  if (auto failure = thousands_or_decimals(text)) return *failure;
  const auto quantity = parse_quantity(text);
  const auto typed = shorten(trim(text), 200);
  if (!quantity || !(quantity->unit.empty() || measure_of(quantity->unit).dimension == "%")) {
    return Failure{fmt::format("'{}' is not a percentage: write one like 10% or 0.1", typed)};
  }
  if (quantity->value < 0) return Failure{fmt::format("'{}' is below zero", typed)};
  if (!quantity->unit.empty()) return quantity->value / 100;
  if (quantity->value > 1) {
    return Failure{fmt::format("'{0}' would be {1:g}%: write {0}% if that is what you mean", typed,
                               quantity->value * 100)};
  }
  return quantity->value;
}

std::optional<double> convert(double value, std::string_view from, std::string_view to) {
  if (from == to) return value;
  const Measure source = measure_of(from);
  const Measure target = measure_of(to);
  if (source.dimension != target.dimension) return std::nullopt;
  if ((source.maybe_bits && target.bytes) || (source.bytes && target.maybe_bits)) return std::nullopt;
  // One rounding only, so that 40000 us is exactly 40 ms.
  const double up = source.times * target.per;
  const double down = source.per * target.times;
  return up >= down ? value * (up / down) : value / (down / up);
}

Better better_by_unit(std::string_view unit) {
  const std::string dimension = measure_of(unit).dimension;
  if (dimension.ends_with("/time")) return Better::higher;
  if (is_any(dimension, "time", "size") || dimension.starts_with("time/")) return Better::lower;
  return Better::unknown;
}

bool is_time(std::string_view unit) { return measure_of(unit).dimension == "time"; }

std::string format_quantity(double value, std::string_view unit) {
  const double size = std::abs(value);
  std::string text =
      size >= 1000 && size < 1e18 ? fmt::format("{:.0f}", value) : fmt::format("{:.4g}", value + 0.0);
  const bool joined = unit.empty() || unit == "%" || unit == "x" || unit == "\u00D7" || unit.starts_with('/');
  return text.append(joined ? "" : " ").append(unit);
}

}  // namespace holdfast::numbers
