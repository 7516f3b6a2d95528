#pragma once
// What differs between a commit and a tree, without checking anything out.

#include "engine/checks/sides.hpp"
#include "engine/git/repository.hpp"

namespace holdfast::sides {

/// Throws a std::runtime_error if the repository cannot be read.
struct Difference {
  const git::Repository& repository;
  std::string before{};  ///< a commit
  std::string after{};   ///< another; empty for the user's tree

  std::vector<std::string> paths(const git::OwnPaths& own) const;
  /// Those of `paths` that hold text, of at most `largest` bytes.
  std::vector<checks::ChangedFile> texts(const std::vector<std::string>& paths, std::uint64_t largest) const;
};

}  // namespace holdfast::sides
