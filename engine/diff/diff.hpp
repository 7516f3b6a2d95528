#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace holdfast {

/// The hunks of a unified diff, cut after `most_lines` with a line that says how many more there were.
/// Empty if the texts are equal. `first_line` is the number of both texts' first line. Needs no repository.
std::string diff_lines(std::string_view before, std::string_view after, std::size_t most_lines,
                       std::size_t first_line = 1);

/// Lines of `after` that stand for others in `before`, or for none. With a count of 0, lines were only
/// removed.
struct ChangedRun {
  std::size_t first = 0;  ///< from 0
  std::size_t count = 0;
};
std::vector<ChangedRun> changed_runs(std::string_view before, std::string_view after);

}  // namespace holdfast
