#pragma once
// Reading and writing files. Each function throws an Error that names the path and the cause.

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace holdfast::store {

/// Refuses a file of more than `limit` bytes.
std::string read_file(const std::filesystem::path& path, std::uint64_t limit);
void read_pieces(const std::filesystem::path& path, const std::function<void(std::string_view)>& take);

/// A file that appears whole or not at all. Until commit() it has no name, so a kill leaves nothing behind.
class PendingFile {
 public:
  /// Makes `folder` if need be; the file can be committed anywhere on the same file system.
  explicit PendingFile(const std::filesystem::path& folder);
  ~PendingFile();
  PendingFile(const PendingFile&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;

  void write(std::string_view bytes);
  /// These two return whether all the bytes were written, or filled.
  bool write_at(std::uint64_t offset, std::string_view bytes);
  bool read_at(std::uint64_t offset, std::string& bytes) const;
  /// A path by which this process can read back what was written so far.
  std::filesystem::path readable_path() const;
  /// Replaces any file at that path, or behind a link there, keeping its permissions and, if it may, its
  /// owner.
  void commit(const std::filesystem::path& given);

 private:
  std::filesystem::path folder_;
  std::filesystem::path visible_;  ///< only where the file system has no nameless files
  int descriptor_ = -1;
};

/// Atomic, and makes missing folders. Follows a symbolic link; a device or a pipe is written in place.
void write_file(const std::filesystem::path& path, std::string_view content);
using Writer = std::function<void(std::string_view)>;
/// The same for all that `produce` gives to its writer.
void write_pieces(const std::filesystem::path& path, const std::function<void(const Writer&)>& produce);
/// Never replaces a file, and no one else can read it at any moment.
void write_private_file(const std::filesystem::path& path, std::string_view content);
bool is_writable(const std::filesystem::path& path);
/// Whether it is a file that its owner may execute.
bool is_program(const std::filesystem::path& path);
/// Whether it is there, and belongs to another user.
bool is_anothers(const std::filesystem::path& path);
/// The kind, permissions, size and modification time of what is at `path` itself; empty if nothing is.
std::string file_stamp(const std::filesystem::path& path);
/// Whether two files can be read, and hold the same bytes.
bool same_content(const std::filesystem::path& one, const std::filesystem::path& other);
/// Whether `path` is `folder` or lies below it, going by their names alone.
bool is_inside(const std::filesystem::path& path, const std::filesystem::path& folder);
/// Throws unless write_file() could write there, so that a typing slip is caught before anything runs.
void require_writable(const std::filesystem::path& path);

enum class Search {
  everywhere,     ///< also behind symbolic links, and a folder that cannot be read is an error
  plain_folders,  ///< `**` passes over both
};

/// The regular files that fit a path_match() pattern, absolute or relative to `root`. Sorted, and each once.
std::vector<std::filesystem::path> glob_files(const std::filesystem::path& root, std::string_view pattern,
                                              Search search = Search::everywhere);

/// Removes all that is at `path`, read-only folders too, which builds leave. Returns whether it is gone.
bool remove_tree(const std::filesystem::path& path) noexcept;

/// The bytes that a folder and all below it take on the disk.
std::uintmax_t disk_usage(const std::filesystem::path& folder);

/// Tries to lock a file, which it makes if need be. The lock is the kernel's, so a kill cannot leave it
/// behind.
class FileLock {
 public:
  explicit FileLock(const std::filesystem::path& file);
  ~FileLock();
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;

  bool held() const { return held_; }
  /// Sets the file's modification time to now.
  void touch() const;

 private:
  int descriptor_ = -1;
  bool held_ = false;
};

/// Waits until no other holdfast is changing the folder that holds `file`, and keeps the others waiting while
/// it lives. For reading a file and writing it back, and for files that belong together. It leaves no trace.
class EditLock {
 public:
  explicit EditLock(const std::filesystem::path& file);
  ~EditLock();
  EditLock(const EditLock&) = delete;
  EditLock& operator=(const EditLock&) = delete;

 private:
  int descriptor_ = -1;
};

/// While it lives, new files and folders are as open to the group as `folder` is, if that is a shared one.
class SharedLike {
 public:
  explicit SharedLike(const std::filesystem::path& folder);
  ~SharedLike();
  SharedLike(const SharedLike&) = delete;
  SharedLike& operator=(const SharedLike&) = delete;

 private:
  unsigned earlier_mask_;
};

/// Tells which files are written after it was made, even if they get their old content and modification time.
class WriteWatch {
 public:
  explicit WriteWatch(const std::vector<std::filesystem::path>& paths);
  /// Whether it was among the paths, was there, and has not been written since.
  bool is_untouched(const std::filesystem::path& path) const;
  std::vector<std::filesystem::path> untouched() const;
  bool are_all_untouched() const { return untouched().size() == stamps_.size(); }

 private:
  std::map<std::filesystem::path, std::string> stamps_;
};

/// A new, empty folder that is removed with this object.
class TemporaryFolder {
 public:
  explicit TemporaryFolder(const std::filesystem::path& parent);
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace holdfast::store
