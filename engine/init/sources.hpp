#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/gate/project/project.hpp"

namespace holdfast::gate::init {

/// A project's own files: not what is vendored, installed, built, hidden or ignored.
class Sources {
 public:
  explicit Sources(Files files);

  /// Sorted, and relative to the project.
  const std::vector<std::string>& paths() const { return paths_; }
  bool has(const std::string& path) const;
  /// Those whose last part fits the glob.
  std::vector<std::string> named(std::string_view glob) const;
  /// Empty for a file that is missing, unreadable or not the project's own.
  std::string text(const std::string& path) const;
  /// The nearest folder at or above `folder` that has this file.
  std::optional<std::string> nearest_with(std::string folder, std::string_view name) const;

 private:
  Files files_;
  std::vector<std::string> paths_;
};

/// The project's own folder is "".
std::string folder_of(std::string_view path);
std::string name_of(std::string_view path);
/// Whether a workspace's glob names the folder. A single star does not cross a slash.
bool fits_folder(std::string_view glob, const std::string& folder);
/// `path` as seen from `folder`, normalised. An absolute path stays as it is.
std::string inside(const std::string& folder, std::string_view path);
/// The other way: a path in `folder`, relative to it, and never one that looks like a flag.
std::string below(const std::string& folder, const std::string& path);

}  // namespace holdfast::gate::init
