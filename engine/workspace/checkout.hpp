#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "engine/git/repository.hpp"
#include "engine/workspace/cache.hpp"

namespace holdfast::workspace {

/// What a checkout holds besides its commit. Each variation is cached apart.
struct Variation {
  std::vector<std::string> overlay{};  ///< paths, from the repository's root, taken from the user's work tree
  std::string patch{};                 ///< from Repository::uncommitted_patch()
  std::string purpose{};               ///< keeps it from what was built or run for any other
  bool is_complete = false;  ///< else it lacks what the user's tree lacks: sparse paths, and LFS files
};

/// A commit's files, with submodules, in a bounded cache outside the work tree. It is this process's alone
/// until the object goes. A cached one is as its last finished build left it: what runs have
/// added since is removed, and if anything is missing or altered it is made again.
class Checkout {
 public:
  /// Throws an Error that names the cause.
  Checkout(const git::Repository& repository, const std::string& commit, const Variation& variation = {});

  /// Corresponds to Repository::root().
  std::filesystem::path root() const { return folder() / "tree"; }

  /// Holds root(), and whatever else is built for it.
  const std::filesystem::path& folder() const { return slot_->path(); }

  /// Whether its build is done, and need not be made again.
  bool built() const { return is_built_; }
  /// Call before and after a `setup`: a checkout left between the two is thrown away.
  void begin_build();
  void finish_build(bool lasts);

 private:
  /// Each file's stamp, by its path in the slot.
  using Inventory = std::map<std::string, std::string>;

  /// Lists all that the last finished build left.
  std::filesystem::path seal() const { return folder() / "seal"; }
  Inventory take_stock() const;
  void write_seal();
  bool restore();

  std::unique_ptr<Slot> slot_;
  Inventory inventory_;
  Inventory left_by_runs_;
  bool is_built_ = false;
  int unfinished_builds_ = 0;
};

/// Changes whenever the work tree at `source` lacks other files, or other files' LFS content.
std::string omissions_of(const std::filesystem::path& source);

/// Makes `destination` a repository of its own at `commit`, with its submodules, and then applies the patch.
/// It borrows the objects of the repository at `source`, whose tree, index and refs stay as they are.
void populate(const std::filesystem::path& source, const std::string& commit, const Variation& variation,
              const std::filesystem::path& destination);

}  // namespace holdfast::workspace
