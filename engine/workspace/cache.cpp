#include "engine/workspace/cache.hpp"

#include <algorithm>
#include <fstream>
#include <set>
#include <vector>

#include <fmt/format.h>

#include "engine/base/integer.hpp"
#include "engine/base/text.hpp"
#include "engine/process/system.hpp"
#include <holdfast/base/result.hpp>
#include <holdfast/numbers/units.hpp>

namespace holdfast::workspace {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t default_keep = 8;
constexpr std::string_view default_size = "10 GB";
constexpr std::string_view lock_name = "holdfast.lock";
constexpr std::string_view size_name = "size";
constexpr std::string_view key_name = "key";

std::size_t checkouts_to_keep() {
  const auto value = process::environment_value("HOLDFAST_CACHE_KEEP");
  if (!value) return default_keep;
  if (const auto keep = parse_integer<std::size_t>(trim(*value), 0)) return *keep;
  throw Error(fmt::format("HOLDFAST_CACHE_KEEP must be a number of checkouts, not '{}'", *value));
}

std::uintmax_t bytes_to_keep() {
  const auto value = process::environment_value("HOLDFAST_CACHE_SIZE").value_or(std::string(default_size));
  const auto size = numbers::parse_quantity(value);
  const auto bytes = size ? numbers::convert(size->value, size->unit, "B") : std::nullopt;
  if (!bytes || *bytes < 0)
    throw Error(fmt::format("HOLDFAST_CACHE_SIZE must be a size such as 5 GB, not '{}'", value));
  return static_cast<std::uintmax_t>(std::min(*bytes, 1e18));
}

/// As its last holder noted it, so that each job measures only its own folders.
std::uintmax_t size_of_slot(const fs::path& folder) {
  std::uintmax_t bytes = 0;
  return std::ifstream(folder / size_name) >> bytes ? bytes : store::disk_usage(folder);
}

/// Empty for a slot that is free.
std::string key_of_slot(const fs::path& folder) {
  std::string key;
  std::getline(std::ifstream(folder / key_name), key);
  return key;
}

/// Files go before folders, so that a kill cannot leave a marker that vouches for half a tree.
void empty_slot(const fs::path& folder) {
  for (const bool folders : {false, true}) {
    for (const auto& child : fs::directory_iterator(folder)) {
      if (child.is_directory() == folders && child.path().filename() != lock_name &&
          !store::remove_tree(child))
        throw fs::filesystem_error("remove", child, std::make_error_code(std::errc::permission_denied));
    }
  }
}

}  // namespace

fs::path cache_folder() {
  if (const auto chosen = process::environment_value("HOLDFAST_CACHE")) return fs::absolute(*chosen);
  fs::path usual = process::environment_value("XDG_CACHE_HOME").value_or("");
  if (!usual.is_absolute()) usual = fs::path(process::environment_value("HOME").value_or("")) / ".cache";
  usual /= "holdfast";
  std::error_code unwritable;
  if (usual.is_absolute()) fs::create_directories(usual, unwritable);
  // Container jobs often run as a user who has no home.
  return usual.is_absolute() && store::is_writable(usual) ? usual : process::scratch_folder() / "cache";
}

Slot::Slot(const fs::path& cache, std::string key)
    : key_(std::move(key)), keep_(checkouts_to_keep()), most_bytes_(bytes_to_keep()) {
  auto all = cache / "checkouts";
  // As after a run under sudo.
  const auto& nearest = fs::exists(all) ? all : cache;
  if (store::is_anothers(nearest) && !store::is_writable(nearest))
    all = process::scratch_folder() / "cache/checkouts";
  fs::create_directories(all);
  all = fs::canonical(all);
  // GitLab caches only what is inside the project's folder, and that must not make it dirty.
  if (!fs::exists(all / ".gitignore")) store::write_file(all / ".gitignore", "*\n");

  const std::set<fs::path> existing(fs::directory_iterator(all), fs::directory_iterator{});
  if (std::ranges::none_of(existing, [&](const auto& folder) { return take(folder, key_); })) {
    int number = 1;
    while (!take(all / fmt::format("slot-{}", number), "")) ++number;
    clear();
  }
  lock_->touch();
  trim_cache();
  // A kill must not leave a size that the build has outgrown.
  fs::remove(path_ / size_name);
}

Slot::~Slot() {
  std::ofstream(path_ / size_name) << store::disk_usage(path_);
  lock_->touch();
  lock_.reset();
  trim_cache();
}

bool Slot::take(const fs::path& folder, const std::string& key) {
  if (store::is_anothers(folder) || key_of_slot(folder) != key) return false;
  fs::create_directory(folder);
  fs::permissions(folder, fs::perms::owner_all);
  auto lock = std::make_unique<store::FileLock>(folder / lock_name);
  // It may have changed hands before the lock was had.
  if (!lock->held() || key_of_slot(folder) != key) return false;
  path_ = folder;
  lock_ = std::move(lock);
  return true;
}

bool Slot::is_bookkeeping(std::string_view name) {
  return name == lock_name || name == size_name || name == key_name;
}

void Slot::clear() const {
  empty_slot(path_);
  store::write_file(path_ / key_name, key_ + '\n');
}

void Slot::trim_cache() const {
  std::error_code gone;
  std::vector<std::pair<fs::file_time_type, fs::path>> slots;
  for (const auto& child : fs::directory_iterator(path_.parent_path(), gone)) {
    // Only a folder with holdfast's lock in it is holdfast's to remove.
    const auto used = fs::last_write_time(child.path() / lock_name, gone);
    if (!gone && !store::is_anothers(child)) slots.emplace_back(used, child.path());
  }
  std::sort(slots.rbegin(), slots.rend());
  std::uintmax_t kept_bytes = 0;
  for (std::size_t i = 0; i < slots.size(); ++i) {
    const auto& folder = slots[i].second;
    if (const auto bytes = i < keep_ ? size_of_slot(folder) : 0;
        i < keep_ && kept_bytes + bytes <= most_bytes_) {
      kept_bytes += bytes;
      continue;
    }
    try {
      const store::FileLock lock(folder / lock_name);
      if (!lock.held()) continue;
      empty_slot(folder);
      fs::remove(folder / lock_name);
      fs::remove(folder);
    } catch (const fs::filesystem_error&) {
      continue;  // Just taken by another job: no reason to fail this one.
    }
  }
}

}  // namespace holdfast::workspace
