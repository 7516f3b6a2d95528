#pragma once

#include <filesystem>
#include <string>

#include <holdfast/normalise/normalise.hpp>

namespace holdfast::checks::record {

struct Difference {
  std::string diff{};            ///< unified, and cut to what a report can show
  std::uint64_t first_line = 0;  ///< from 1
  /// The `drop` of build chatter and the `unordered` that would make the two equal; empty if none would.
  normalise::Choices remedy{};
};

/// How two files differ, in bounded memory however long they or their lines are.
Difference difference(const std::filesystem::path& recorded, const std::filesystem::path& now);

}  // namespace holdfast::checks::record
