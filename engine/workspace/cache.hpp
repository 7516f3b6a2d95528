#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>

#include "engine/store/files.hpp"

namespace holdfast::workspace {

/// $HOLDFAST_CACHE, else holdfast's folder in the user's cache, else one that lasts only for this process.
std::filesystem::path cache_folder();

/// A folder in the cache of checkouts that no other Slot has, in any process, and no other user can read.
class Slot {
 public:
  /// A folder for `key` as its last holder left it, or else an empty one. Nothing waits for one that is
  /// taken. Folders are numbered, and not named by their keys: compilers' caches go by a source's path, so on
  /// a fresh machine every base must land in the same place.
  Slot(const std::filesystem::path& cache, std::string key);
  /// Removes the least recently used folders beyond $HOLDFAST_CACHE_KEEP and $HOLDFAST_CACHE_SIZE.
  ~Slot();
  Slot(const Slot&) = delete;
  Slot& operator=(const Slot&) = delete;

  const std::filesystem::path& path() const { return path_; }
  void clear() const;
  /// Whether the cache itself keeps a file of this name in the folder.
  static bool is_bookkeeping(std::string_view name);

 private:
  /// Locks the folder if it has this key.
  bool take(const std::filesystem::path& folder, const std::string& key);
  void trim_cache() const;

  std::string key_;
  std::size_t keep_;
  std::uintmax_t most_bytes_;
  std::filesystem::path path_;
  std::unique_ptr<store::FileLock> lock_;
};

}  // namespace holdfast::workspace
