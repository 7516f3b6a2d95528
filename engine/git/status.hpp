#pragma once
// What `git status` says about a work tree, and the changes that follow from that alone.

#include <optional>
#include <string>
#include <vector>

#include "engine/git/program.hpp"
#include "engine/git/reader.hpp"

namespace holdfast::git {

struct ListedPath {
  std::string path{};
  /// git's two letters: '.' for no change, and '?' in both for an untracked path.
  char in_index = '?';
  char on_disk = '?';
  bool is_ordinary = true;  ///< no submodule, and in no conflict
  Entry committed{};
  Entry staged{};
  unsigned mode_on_disk = 0;  ///< of a tracked file
};

/// A path that was taken out of the index but is still on disk comes twice.
std::vector<ListedPath> list_status(const Program& git);

/// Reader::uncommitted() for these paths, without the cost of writing a large index. None unless they are a
/// few plain files that git would store byte for byte.
std::optional<Entries> plain_changes(const Program& git, const std::vector<ListedPath>& listed);

}  // namespace holdfast::git
