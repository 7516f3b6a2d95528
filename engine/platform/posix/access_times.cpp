#include "engine/platform/posix/access_times.hpp"

#include "engine/platform/posix/native.hpp"

namespace holdfast::store {

void walk(const std::filesystem::path& folder, const ReadLog::Skips& skips,
          const std::function<void(const std::filesystem::directory_entry&)>& visit) {
  namespace fs = std::filesystem;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    std::error_code gone;
    const bool is_folder = entry->is_directory(gone);
    if (entry->is_symlink(gone) || (is_folder && skips(entry->path()))) continue;
    visit(*entry);
    if (is_folder) walk(entry->path(), skips, visit);
  }
}

/// Even under `relatime`, reading a file sets an access time that lies before its last write.
std::set<std::string> accessed_during(const std::filesystem::path& own, const ReadLog::Skips& skips,
                                      const std::function<void()>& work) {
  const std::array<timespec, 2> never{{{0, 0}, {0, UTIME_OMIT}}};
  std::vector<std::string> files;
  walk(own, skips, [&](const auto& entry) {
    if (entry.is_regular_file() && utimensat(AT_FDCWD, entry.path().c_str(), never.data(), 0) == 0)
      files.push_back(entry.path());
  });
  work();
  std::set<std::string> accessed;
  for (auto& file : files) {
    if (struct stat status{}; stat(file.c_str(), &status) == 0 && status.st_atim.tv_sec != 0)
      accessed.insert(std::move(file));
  }
  return accessed;
}

}  // namespace holdfast::store
