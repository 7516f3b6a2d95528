#pragma once
// What verifying a record saw.

#include <map>

#include "engine/record/stored/record.hpp"

namespace holdfast::checks::record {

struct Difference {
  std::string diff{};            ///< unified, and cut to what a report can show
  std::uint64_t first_line = 0;  ///< from 1
  /// The `drop` of build chatter and the `unordered` that would make the two equal; empty if none would.
  normalise::Choices remedy{};
};

struct Observations {
  Record record{};
  /// The digest that the output must have: the record's, unless Spec::loosen changed its text.
  std::string expected_sha256{};
  std::vector<Run> runs{};
  /// Of the first run whose output differs; none if there is none, or no stored output to diff with.
  std::optional<Difference> difference{};
  std::optional<GitState> git{};  ///< of the user's tree
  bool in_checkout = false;       ///< it ran in a checkout, not in the user's tree
  Machine machine{};
  std::map<std::string, Difference> file_differences{};  ///< by path, for the first few texts that differ
};

}  // namespace holdfast::checks::record
