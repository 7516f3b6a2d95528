#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

namespace holdfast::workspace {

/// The user's copy of some paths, to be laid over a checkout.
class Overlay {
 public:
  /// `paths` are files, folders or globs, relative to `root`.
  Overlay(std::filesystem::path root, std::vector<std::string> paths);

  /// Changes whenever apply() would write something else.
  std::string digest() const;
  /// Files of the checkout that the user's copy no longer has are removed. Throws if a path names nothing in
  /// either.
  void apply(const std::filesystem::path& checkout) const;

 private:
  void add(const std::filesystem::path& relative);

  std::filesystem::path root_;
  std::vector<std::string> paths_;
  std::set<std::string> absent_;  ///< those of them that name nothing here
  std::set<std::filesystem::path> files_;
};

}  // namespace holdfast::workspace
