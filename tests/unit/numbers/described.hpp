#pragma once

#include <string>
#include <string_view>

#include <fmt/format.h>

#include "engine/numbers/extract.hpp"

namespace holdfast::numbers {

inline Extraction from_stdout(std::string_view text, const ExtractOptions& options = {}) {
  return extract({{"stdout", text}}, options);
}

/// "p50=37ms | p95=50ms | !an error"
inline std::string described(std::string_view text, const ExtractOptions& options = {}) {
  const auto extraction = from_stdout(text, options);
  std::string result;
  for (const auto& each : extraction.readings)
    result += fmt::format(" | {}={:.10g}{}", each.name, each.value, each.unit);
  for (const auto& error : extraction.errors) result += " | !" + error;
  return result.erase(0, 3);
}

inline bool aligned(std::string_view first, std::string_view other) {
  return !compare_shapes(from_stdout(first), from_stdout(other));
}

}  // namespace holdfast::numbers
