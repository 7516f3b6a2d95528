#pragma once

#include <charconv>
#include <string>
#include <string_view>

#include <holdfast/base/result.hpp>

namespace holdfast {

/// Decimal digits and nothing else, within the bounds.
inline Result<int> parse_integer(std::string_view text, int least, int most) {
  int value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error == std::errc() && end == text.data() + text.size() && value >= least && value <= most)
    return value;
  return Failure{std::string("expected a whole number from ")
                     .append(std::to_string(least))
                     .append(" to ")
                     .append(std::to_string(most))
                     .append(", not '")
                     .append(text)
                     .append("'")};
}

}  // namespace holdfast
