#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace holdfast {

/// The hunks of a unified diff, cut after `most_lines` with a line that says how many more there were.
/// Empty if the texts are equal. `first_line` is the number of both texts' first line. Needs no repository.
std::string diff_lines(std::string_view before, std::string_view after, std::size_t most_lines,
                       std::size_t first_line = 1);

}  // namespace holdfast
