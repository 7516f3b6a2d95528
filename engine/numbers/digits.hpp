#pragma once
// Numbers as programs print them.

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace holdfast::numbers {

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
inline bool is_blank(char c) { return c == ' ' || c == '\t'; }
/// The character at `at`, or NUL outside the text.
inline char char_at(std::string_view text, std::size_t at) { return at < text.size() ? text[at] : '\0'; }

struct Digits {
  double value = 0;  ///< infinite if it is too large for a double
  double step = 0;   ///< what one in the last digit is worth
  std::size_t length = 0;
};

/// The number that `text` starts with: a sign, groups of three, a decimal point and an exponent.
/// With `decimal_comma`, a comma that cannot be a thousands separator is a decimal point.
std::optional<Digits> scan_digits(std::string_view text, bool decimal_comma = false);

/// `digits`, if they are of a whole number so long that its neighbours compare as equal to it; else empty.
std::string long_digits(std::string_view digits, double value);

}  // namespace holdfast::numbers
