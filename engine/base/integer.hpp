#pragma once

#include <charconv>
#include <limits>
#include <string_view>

#include <fmt/format.h>

#include <holdfast/base/result.hpp>

namespace holdfast {

/// Decimal digits and nothing else, within the bounds.
template <class Integer>
Result<Integer> parse_integer(std::string_view text, Integer least,
                              Integer most = std::numeric_limits<Integer>::max()) {
  Integer value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error == std::errc() && end == text.data() + text.size() && value >= least && value <= most)
    return value;
  return Failure{fmt::format("expected a whole number from {} to {}, not '{}'", least, most, text)};
}

}  // namespace holdfast
