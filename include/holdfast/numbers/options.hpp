#pragma once

#include <optional>
#include <string>
#include <vector>

#include <holdfast/base/regex.hpp>

namespace holdfast::numbers {

enum class DecimalMark { unknown, point, comma };

struct ExtractOptions {
  std::optional<Regex> from{};  ///< start at the first matching line; a stream with no match is left out
  std::vector<Regex> drop{};    ///< lines to remove
  std::string format{};         ///< as the key `format` has it; empty to recognise it
  DecimalMark decimal_mark = DecimalMark::unknown;
};

}  // namespace holdfast::numbers
