#include "engine/store/files.hpp"

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstring>
#include <mutex>
#include <set>
#include <tuple>

#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "engine/platform/posix/native.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::store {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail(std::string_view action, const fs::path& path, int error = errno) {
  throw Error(fmt::format("cannot {} {}: {}", action, path.string(), std::strerror(error)));
}

fs::path folder_of(const fs::path& path) { return path.has_parent_path() ? path.parent_path() : "."; }

fs::path temporary_name(const fs::path& folder) {
  static std::atomic<int> counter = 0;
  return folder / fmt::format(".holdfast-{}-{}.tmp", getpid(), ++counter);
}

/// Only a pipe or a device is ever interrupted, and a signal must end the wait for those.
bool write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const auto count = ::write(descriptor, bytes.data(), bytes.size());
    if (count < 0) return false;
    bytes.remove_prefix(static_cast<std::size_t>(count));
  }
  return true;
}

/// Such as /dev/null, or /dev/stdout even when that leads to a plain file.
bool is_stream(const fs::path& path) {
  std::error_code ignored;
  return fs::is_other(path, ignored) || path.native().starts_with("/dev/std") ||
         path.native().starts_with("/dev/fd/");
}

fs::path through_links(const fs::path& path) {
  std::error_code error;
  auto target = fs::weakly_canonical(path, error);
  return error || !fs::is_symlink(path, error) ? path : target;
}

/// A kill can leave one where the file system has no nameless files. Its writer holds a lock while it lives.
void remove_abandoned_files(const fs::path& folder) {
  static std::mutex mutex;
  static std::set<fs::path> swept;
  if (const std::lock_guard lock(mutex); !swept.insert(folder).second) return;
  static const Regex ours(R"(^\.holdfast-\d+-\d+\.tmp$)");
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(folder, ignored)) {
    if (!entry.path().native().ends_with(".tmp") || !ours.found_in(entry.path().filename().native()))
      continue;
    const Descriptor file(open(entry.path().c_str(), O_RDWR | O_NOFOLLOW | O_CLOEXEC));
    if (file && flock(file.get(), LOCK_EX | LOCK_NB) == 0) unlink(entry.path().c_str());
  }
}

}  // namespace

void read_pieces(const fs::path& path, const std::function<void(std::string_view)>& take) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) fail("read", path);
  std::array<char, 64 << 10> buffer;
  while (const auto count = read(file.get(), buffer.data(), buffer.size())) {
    if (count < 0) fail("read", path);
    take({buffer.data(), static_cast<std::size_t>(count)});
  }
}

std::string read_file(const fs::path& path, std::uint64_t limit) {
  const auto refuse_above_limit = [&](std::uint64_t size) {
    if (size <= limit) return;
    throw Error(fmt::format("{} is larger than the limit of {} {}", path.string(),
                            limit >> (limit >> 20 ? 20 : 10), limit >> 20 ? "MiB" : "KiB"));
  };
  std::string content;
  std::error_code not_a_plain_file;
  if (const auto size = fs::file_size(path, not_a_plain_file); !not_a_plain_file) {
    refuse_above_limit(size);
    content.reserve(size);
  }
  read_pieces(path, [&](std::string_view piece) {
    refuse_above_limit(content.size() + piece.size());
    content += piece;
  });
  return content;
}

PendingFile::PendingFile(const fs::path& folder) : folder_(folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) fail("make the folder", folder, error.value());
  remove_abandoned_files(folder);
  descriptor_ = native::open_nameless(folder);
  if (descriptor_ < 0 && errno == EOPNOTSUPP) {
    visible_ = temporary_name(folder);
    descriptor_ = open(visible_.c_str(), O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, 0666);
  }
  if (descriptor_ < 0) fail("write in", folder);
  flock(descriptor_, LOCK_EX | LOCK_NB);
}

PendingFile::~PendingFile() {
  close(descriptor_);
  if (!visible_.empty()) unlink(visible_.c_str());
}

void PendingFile::write(std::string_view bytes) {
  if (!write_all(descriptor_, bytes)) fail("write in", folder_);
}

bool PendingFile::write_at(std::uint64_t offset, std::string_view bytes) {
  return pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset)) == std::ssize(bytes);
}

bool PendingFile::read_at(std::uint64_t offset, std::string& bytes) const {
  return pread(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset)) == std::ssize(bytes);
}

fs::path PendingFile::readable_path() const {
  return visible_.empty() ? native::path_of(descriptor_) : visible_;
}

void PendingFile::commit(const fs::path& given) {
  const auto path = through_links(given);
  if (struct stat old{}; stat(path.c_str(), &old) == 0 && S_ISREG(old.st_mode)) {
    // Only root may give a file away. Writing in place would keep the owner, but a full disk would cut it.
    if (fchown(descriptor_, old.st_uid, old.st_gid) != 0)
      std::ignore = fchown(descriptor_, static_cast<uid_t>(-1), old.st_gid);
    fchmod(descriptor_, old.st_mode & 07777);
  }
  const auto link_as = [&](const fs::path& name) {
    return linkat(AT_FDCWD, readable_path().c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0;
  };
  if (visible_.empty()) {
    if (link_as(path)) return;
    // A link cannot replace a file, but a rename can.
    const auto name = temporary_name(folder_);
    if (errno != EEXIST || !link_as(name)) fail("write", path);
    visible_ = name;
  }
  if (rename(visible_.c_str(), path.c_str()) != 0) fail("write", path);
  visible_.clear();
}

void write_pieces(const fs::path& path, const std::function<void(const Writer&)>& produce) {
  if (is_stream(path)) {
    const Descriptor stream(open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
    if (!stream) fail("write", path);
    return produce([&](std::string_view bytes) {
      if (!write_all(stream.get(), bytes)) fail("write", path);
    });
  }
  const auto target = through_links(path);
  PendingFile file(folder_of(target));
  produce([&](std::string_view bytes) { file.write(bytes); });
  file.commit(target);
}

void write_file(const fs::path& path, std::string_view content) {
  write_pieces(path, [&](const Writer& write) { write(content); });
}

void write_private_file(const fs::path& path, std::string_view content) {
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  if (file && write_all(file.get(), content)) return;
  const int error = errno;
  if (file) unlink(path.c_str());
  fail("write", path, error);
}

bool is_writable(const fs::path& path) { return access(path.c_str(), W_OK) == 0; }

bool is_program(const fs::path& path) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) && (status.st_mode & S_IXUSR) != 0;
}

bool is_anothers(const fs::path& path) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 && status.st_uid != geteuid();
}

std::string file_stamp(const fs::path& path) {
  struct stat status {};
  if (::lstat(path.c_str(), &status) != 0) return "";
  if (S_ISDIR(status.st_mode)) return "folder";
  return fmt::format("{:o} {} {}.{}", status.st_mode, status.st_size, status.st_mtim.tv_sec,
                     status.st_mtim.tv_nsec);
}

bool same_content(const fs::path& one, const fs::path& other) {
  std::error_code error;
  if (fs::file_size(one, error) != fs::file_size(other, error) || error) return false;
  const Descriptor first(open(one.c_str(), O_RDONLY | O_CLOEXEC));
  const Descriptor second(open(other.c_str(), O_RDONLY | O_CLOEXEC));
  for (std::array<char, 64 << 10> ours, theirs;;) {
    const auto count = read(first.get(), ours.data(), ours.size());
    if (count < 0 || read(second.get(), theirs.data(), theirs.size()) != count) return false;
    if (count == 0) return true;
    if (!std::equal(ours.begin(), ours.begin() + count, theirs.begin())) return false;
  }
}

bool is_inside(const fs::path& path, const fs::path& folder) {
  const std::string_view name = path.native();
  std::string_view top = folder.native();
  if (top.ends_with('/')) top.remove_suffix(1);
  return !folder.empty() && name.starts_with(top) && (name.size() == top.size() || name[top.size()] == '/');
}

void require_writable(const fs::path& path) {
  std::error_code ignored;
  if (!path.has_filename() || fs::is_directory(path, ignored)) fail("write", path, EISDIR);
  if (!is_writable(path) && errno != ENOENT) fail("write", path);
  if (!is_stream(path)) PendingFile(folder_of(through_links(path)));
}

bool remove_tree(const fs::path& path) noexcept {
  std::error_code error;
  const auto status = fs::symlink_status(path, error);
  if (status.type() == fs::file_type::not_found) return true;
  if (fs::is_directory(status)) {
    fs::permissions(path, fs::perms::owner_all, fs::perm_options::add, error);
    for (fs::directory_iterator child(path, error), end; !error && child != end; child.increment(error))
      remove_tree(child->path());
  }
  fs::remove(path, error);
  return !error;
}

std::uintmax_t disk_usage(const fs::path& folder) {
  std::uintmax_t bytes = 0;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, error),
       end;
       !error && entry != end; entry.increment(error)) {
    if (struct stat status{}; ::lstat(entry->path().c_str(), &status) == 0)
      bytes += static_cast<std::uintmax_t>(status.st_blocks) * 512;
  }
  return bytes;
}

FileLock::FileLock(const fs::path& file)
    : descriptor_(open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)) {
  if (descriptor_ >= 0 && flock(descriptor_, LOCK_EX | LOCK_NB) == 0) {
    // Another job may have removed the file between the two calls.
    struct stat locked {};
    struct stat named {};
    held_ =
        fstat(descriptor_, &locked) == 0 && stat(file.c_str(), &named) == 0 && locked.st_ino == named.st_ino;
  } else if (errno != EWOULDBLOCK && errno != ENOENT) {
    const std::error_code cause(errno, std::generic_category());
    close(descriptor_);
    throw fs::filesystem_error("lock", file, cause);
  }
}

FileLock::~FileLock() { close(descriptor_); }
void FileLock::touch() const { futimens(descriptor_, nullptr); }

EditLock::EditLock(const fs::path& file)
    : descriptor_(open(folder_of(through_links(file)).c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
  // A file system that has no locks is still written to.
  if (flock(descriptor_, LOCK_EX) != 0 && errno == EINTR) {
    close(descriptor_);
    fail("lock the folder of", file, EINTR);
  }
}

EditLock::~EditLock() { close(descriptor_); }

SharedLike::SharedLike(const fs::path& folder) : earlier_mask_(umask(S_IRWXG | S_IRWXO)) {
  struct stat status {};
  const bool is_shared = stat(folder.c_str(), &status) == 0 && (status.st_mode & (S_ISGID | S_IWGRP)) != 0;
  umask(static_cast<mode_t>(is_shared ? earlier_mask_ & ~status.st_mode : earlier_mask_));
}

SharedLike::~SharedLike() { umask(static_cast<mode_t>(earlier_mask_)); }

TemporaryFolder::TemporaryFolder(const fs::path& parent) {
  std::string name = parent / "XXXXXX";
  if (mkdtemp(name.data()) == nullptr) fail("make a folder in", parent);
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() { remove_tree(path_); }

}  // namespace holdfast::store
