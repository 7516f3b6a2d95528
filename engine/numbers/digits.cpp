#include "engine/numbers/digits.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "engine/base/text.hpp"

namespace holdfast::numbers {
namespace {

std::size_t digits_at(std::string_view text, std::size_t at) {
  std::size_t count = 0;
  while (is_digit(char_at(text, at + count))) ++count;
  return count;
}

/// The length of the thousands separator at `at`, if exactly three digits follow it.
std::size_t separator_at(std::string_view text, std::size_t at) {
  for (const std::string_view mark : {",", "_", "'", "\u2019", "\u00A0", "\u202F", "\u2009"}) {
    if (text.substr(at).starts_with(mark) && digits_at(text, at + mark.size()) == 3) return mark.size();
  }
  return 0;
}

}  // namespace

std::optional<Digits> scan_digits(std::string_view text, bool decimal_comma) {
  const bool has_minus = text.starts_with("\u2212");
  const bool negative = text.starts_with('-') || has_minus;
  std::size_t at = has_minus ? 3 : (negative || text.starts_with('+') ? 1 : 0);
  std::string plain;
  const auto take = [&](std::size_t skip) {
    const auto count = digits_at(text, at + skip);
    plain.append(text.substr(at + skip, count));
    at += skip + count;
    return count;
  };

  const auto leading = take(0);
  if (leading >= 1 && leading <= 3 && plain[0] != '0') {
    while (const auto skip = separator_at(text, at)) take(skip);
  }
  double exponent = 0;
  const char mark = char_at(text, at);
  if ((mark == '.' || (decimal_comma && mark == ',' && leading > 0)) && is_digit(char_at(text, at + 1)))
    exponent = -static_cast<double>(take(1));
  if (plain.empty()) return std::nullopt;

  if (char_at(text, at) == 'e' || char_at(text, at) == 'E') {
    const char sign = char_at(text, at + 1);
    const std::size_t skip = sign == '+' || sign == '-' ? 2 : 1;
    if (const auto count = digits_at(text, at + skip); count >= 1 && count <= 3) {
      exponent += std::stoi(std::string(text.substr(at + 1, skip - 1 + count)));
      at += skip + count;
    }
  }
  // With no decimal mark left in it, the locale cannot change how it is read.
  plain += 'e' + std::to_string(static_cast<long>(exponent));
  const double value = std::strtod(plain.c_str(), nullptr);
  return Digits{negative && value != 0 ? -value : value, std::pow(10.0, std::min(exponent, 308.0)), at};
}

std::string long_digits(std::string_view digits, double value) {
  const bool is_long = std::abs(value) >= 1e14 && !contains_any(digits, ".eE");
  return std::string(is_long ? digits : "");
}

}  // namespace holdfast::numbers
