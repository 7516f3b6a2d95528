#include "engine/checks/bench/profile/raw_files.hpp"

#include <fmt/format.h>

#include "engine/store/files.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::checks::bench::profile {
namespace {

std::string as_file_name(std::string_view name) {
  static const Regex other("[^A-Za-z0-9_]+");
  return other.replace_all(name, "-").substr(0, 60);
}

}  // namespace

// A profile may hold the command and pieces of its memory, so with secrets it stays out of what CI uploads.
RawFiles::RawFiles(const CheckConfig& common, const Context& context)
    : is_in_project_(context.profile_folders->with_reports.empty() || !common.secrets.empty()) {
  const auto& folders = *context.profile_folders;
  folder_ = (is_in_project_ ? folders.in_project : folders.with_reports) / as_file_name(common.name);
}

Sides<std::string> RawFiles::keep(const std::string& number, const Sides<std::filesystem::path>& files) try {
  namespace fs = std::filesystem;
  static const Regex process_id(R"(^[\d-]+\.|(?:\.\d+)+$)"), ours(R"(^\d-.*\.(?:base|head)\.)");
  fs::create_directories(folder_);
  if (is_in_project_) store::write_file(folder_.parent_path() / ".gitignore", "*\n");
  for (const auto& entry : fs::directory_iterator(folder_)) {
    if (kept_ == 0 && ours.found_in(entry.path().filename().string())) fs::remove(entry);
  }
  ++kept_;
  const auto copy = [&](std::string_view side, const fs::path& file) {
    const auto kind = process_id.replace_all(file.filename().string(), "");
    const auto target = folder_ / fmt::format("{}-{}.{}.{}", kept_, as_file_name(number), side, kind);
    fs::copy_file(file, target, fs::copy_options::overwrite_existing);
    const std::string near = target.lexically_relative(fs::current_path());
    return near.starts_with("../") ? target.string() : near;
  };
  return {copy("base", files.base), copy("head", files.head)};
} catch (const std::runtime_error&) {
  return {};
}

}  // namespace holdfast::checks::bench::profile
