#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/git/reader.hpp"

namespace holdfast::git {

/// Files and folders that holdfast itself writes, as absolute paths. They never make a tree dirty, and nor
/// does any folder named .holdfast.
using OwnPaths = std::vector<std::filesystem::path>;

/// A repository with a work tree. Paths in it are relative to root(), and commits are full hex ids.
/// Nothing here changes its tree, index or refs.
class Repository {
 public:
  /// The repository that holds `folder`; none outside one. Throws an Error, with git's remedy, if there is
  /// one that cannot be read.
  static std::optional<Repository> discover(const std::filesystem::path& folder);

  const std::filesystem::path& root() const { return root_; }
  GitState state(const OwnPaths& own) const;
  /// The uncommitted changes that `diff_sha256` covers, as a patch.
  std::string uncommitted_patch(const OwnPaths& own) const;

  /// A digest of the uncommitted changes to tracked files; empty if there are none.
  Result<std::string> tracked_changes() const;

  Result<std::string> resolve(std::string_view revision) const;
  /// As the commit itself lists them, even where a shallow clone lacks them.
  std::vector<std::string> parents(const std::string& commit) const;
  /// The first line of its message.
  std::string subject(const std::string& commit) const;
  /// `path` with that commit's symbolic links resolved; empty if one leads out of the repository, or in a
  /// circle.
  std::string real_path(const std::string& commit, const std::string& path) const;
  /// `paths`, followed by the other names that the commit's symbolic links give them.
  std::vector<std::string> with_aliases(const std::string& commit, std::vector<std::string> paths) const;
  /// None if that commit has no such file. Follows symbolic links that stay in the repository.
  std::optional<std::string> read(const std::string& commit, const std::string& path) const;
  /// A submodule is one path.
  std::vector<std::string> files(const std::string& commit) const;
  bool tracks(const std::string& path) const;
  /// Paths that differ between `commit` and the work tree, untracked ones and both ends of a move included.
  std::vector<std::string> changed_since(const std::string& commit, const OwnPaths& own) const;

 private:
  /// Puts the question to libgit2 and, if that cannot answer, to the git program.
  auto ask(auto question, const auto&... arguments) const;

  std::filesystem::path root_;
  std::shared_ptr<const Reader> library_;  ///< null if libgit2 cannot open the repository
  std::shared_ptr<const Reader> program_;
};

/// The state of the repository that holds `folder`; none outside one. It does not throw: what could not be
/// told is left empty, with the reason in `problem`.
std::optional<GitState> describe(const std::filesystem::path& folder, const OwnPaths& own);

}  // namespace holdfast::git
