#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "engine/git/program.hpp"

namespace holdfast::git {

/// A repository's objects, apart from its refs, index and work tree. Each function throws an Error.
class Objects {
 public:
  /// Blob ids by path.
  using Files = std::map<std::string, std::string>;

  explicit Objects(const Program& git);

  /// An empty `commit` has no files.
  Files files(const std::string& commit) const;
  /// Several threads may call it at once.
  std::string read(const std::string& blob, std::size_t limit) const;
  std::string write(std::string_view bytes) const;
  /// A commit on `parent`, which may be empty. A change with an empty id removes its file.
  std::string commit(const std::string& parent, const Files& changes, const std::string& message) const;

 private:
  struct Handle;
  std::shared_ptr<Handle> handle_;
};

}  // namespace holdfast::git
