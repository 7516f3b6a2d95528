#pragma once
// A run's output as a person would have seen it.

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "engine/numbers/extract.hpp"

namespace holdfast::numbers {

/// Of lines, and of numbers, in one run.
constexpr std::size_t count_limit = 1'000'000;

struct Line {
  std::string text{};
  std::string_view stream{};
  int number = 0;
};

/// Without colour, with redraws applied, and after `from` and `drop`. Throws Error if there is too much.
std::vector<Line> visible_lines(const std::vector<Stream>& streams, const ExtractOptions& options);

/// Throws Error if `count` of `things` is beyond count_limit.
void refuse_beyond_limit(std::size_t count, std::string_view things);

}  // namespace holdfast::numbers
