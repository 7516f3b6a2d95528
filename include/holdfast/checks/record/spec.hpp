#pragma once

#include <string>
#include <vector>

#include <holdfast/checks/common.hpp>
#include <holdfast/normalise/choices.hpp>

namespace holdfast::checks::record {

inline constexpr std::string_view kind_name = "record";

/// Paths are relative to the tree.
struct Spec {
  CheckConfig common{};
  std::vector<std::string> files{};  ///< whose digests are part of the result
  normalise::Choices normalise{};    ///< for a new record; an old one is verified with its own
  std::string record{};              ///< its JSON file; empty for a new one under .holdfast/records
  std::string key{};                 ///< the public key that must have signed it; empty for none

  int times = 1;
  bool raw = false;      ///< compare the output byte for byte
  bool verbose = false;  ///< say what was ignored even when it is reproduced
  /// More `drop` and `unordered` for one verification, applied to the stored output and the new alike.
  normalise::Choices loosen{};
};

}  // namespace holdfast::checks::record
