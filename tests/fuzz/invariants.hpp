#pragma once

#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <set>
#include <string>
#include <string_view>

#include "engine/base/text.hpp"
#include "engine/numbers/extract.hpp"

/// Unlike assert(), it is there in every build type.
#define INVARIANT(condition) holdfast::fuzz::require(static_cast<bool>(condition), #condition, __LINE__)

namespace holdfast::fuzz {

inline void require(bool holds, const char* condition, int line) {
  if (holds) return;
  std::fprintf(stderr, "invariant on line %d does not hold: %s\n", line, condition);
  std::abort();
}

inline std::string_view as_text(const std::uint8_t* data, std::size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

inline bool is_plain_text(std::string_view text) { return printable(text) == text; }

inline void require_sound(const numbers::Extraction& run) {
  std::set<std::string> names;
  for (const auto& reading : run.readings) {
    INVARIANT(!reading.name.empty() && is_plain_text(reading.name) && is_plain_text(reading.unit));
    INVARIANT(names.insert(reading.name).second);
    INVARIANT(std::isfinite(reading.value) && std::isfinite(reading.step) && reading.step >= 0);
    INVARIANT(reading.line > 0);
  }
  for (const auto& error : run.errors) INVARIANT(!error.empty() && is_plain_text(error));
  INVARIANT(!numbers::compare_shapes(run, run));
}

}  // namespace holdfast::fuzz
