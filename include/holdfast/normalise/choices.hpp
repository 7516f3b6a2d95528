#pragma once

#include <string>
#include <vector>

namespace holdfast::normalise {

/// What a name and version do to a text never changes, because stored records depend on it.
struct Normaliser {
  std::string name{};
  int version = 1;
  std::string reason{};
  std::string match{};  ///< the pattern of a `drop` or of a user's own normaliser; else empty
  bool operator==(const Normaliser&) const = default;
};

/// How a user departs from the standard set.
struct Choices {
  std::vector<std::string> off{};
  std::vector<Normaliser> add{};    ///< each match becomes `<name>`
  std::vector<std::string> drop{};  ///< lines that match are removed
  bool unordered = false;
};

}  // namespace holdfast::normalise
