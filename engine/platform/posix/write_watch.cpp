// The WriteWatch of files.hpp.
#include <thread>

#include <fmt/format.h>
#include <sys/stat.h>

#include "engine/platform/posix/native.hpp"
#include "engine/store/files.hpp"

namespace holdfast::store {
namespace {

/// Changes whenever the file is written. The change time, unlike the modification time, cannot be set back.
std::string stamp_of(const std::filesystem::path& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return "";
  return fmt::format("{} {} {}.{}", status.st_ino, status.st_size, status.st_ctim.tv_sec,
                     status.st_ctim.tv_nsec);
}

}  // namespace

WriteWatch::WriteWatch(const std::vector<std::filesystem::path>& paths) {
  for (const auto& path : paths) {
    if (auto stamp = stamp_of(path); !stamp.empty()) stamps_[path] = std::move(stamp);
  }
  // File times come from a clock that ticks every few milliseconds. A file that was rewritten within the tick
  // of its last write would keep its stamp.
  if (!stamps_.empty()) std::this_thread::sleep_for(1.5 * native::file_clock_tick());
}

bool WriteWatch::is_untouched(const std::filesystem::path& path) const {
  const auto before = stamps_.find(path);
  return before != stamps_.end() && before->second == stamp_of(path);
}

std::vector<std::filesystem::path> WriteWatch::untouched() const {
  std::vector<std::filesystem::path> paths;
  for (const auto& [path, stamp] : stamps_) {
    if (stamp == stamp_of(path)) paths.push_back(path);
  }
  return paths;
}

}  // namespace holdfast::store
