#pragma once
// A run's output as a person would have seen it.

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "engine/numbers/extract.hpp"

namespace holdfast::numbers {

struct Line {
  std::string text{};
  std::string_view stream{};
  int number = 0;
};

/// Without colour, with redraws applied, and after `from` and `drop`. Throws Error if there is too much.
std::vector<Line> visible_lines(const std::vector<Stream>& streams, const ExtractOptions& options);

/// Throws Error if `count` of `things` is beyond a million.
void refuse_beyond_limit(std::size_t count, std::string_view things);

}  // namespace holdfast::numbers
