#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "engine/git/repository.hpp"

namespace holdfast::workspace {

/// What a checkout holds besides its commit. Each variation is cached apart.
struct Variation {
  std::vector<std::string> overlay{};  ///< paths, from the repository's root, taken from the user's work tree
  std::string patch{};                 ///< from Repository::uncommitted_patch()
  std::string purpose{};               ///< keeps it from what was built or run for any other
};

/// A commit's files, with submodules, in a bounded cache outside the work tree. It is this process's alone
/// until the last copy of the object goes. A checkout or build that was killed half-way is never reused.
class Checkout {
 public:
  /// Throws an Error that names the cause.
  Checkout(const git::Repository& repository, const std::string& commit, const Variation& variation = {});

  /// Corresponds to Repository::root().
  const std::filesystem::path& root() const;

  /// Whether the `setup` that `key` describes was the last to run here, and succeeded.
  bool built(const std::string& key) const;
  /// Call before and after a `setup`: a checkout left between the two is thrown away.
  void begin_build();
  void finish_build(const std::string& key);

 private:
  struct Lease;
  std::shared_ptr<Lease> lease_;
};

/// Makes `destination` a repository of its own at `commit`, with its submodules, and then applies `patch`.
/// It borrows the objects of the repository at `source`, whose tree, index and refs stay as they are.
void populate(const std::filesystem::path& source, const std::string& commit, const std::string& patch,
              const std::filesystem::path& destination);

}  // namespace holdfast::workspace
