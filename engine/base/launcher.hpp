#pragma once
// Build tools, containers and CI logs put a prefix of their own before each line that a program prints.

#include <cstddef>
#include <string_view>
#include <vector>

namespace holdfast {

struct LauncherPrefixes {
  std::vector<std::size_t> lengths{};  ///< one for each line; empty if no line has a prefix
  /// A log level, a container's name or a time. Others, such as "sort: ", may be the program's own words.
  bool certain = false;
};

/// Only a prefix that several lines share counts, unless it is a certain one.
LauncherPrefixes launcher_prefixes(const std::vector<std::string_view>& lines);

}  // namespace holdfast
