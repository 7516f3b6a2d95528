#include "engine/profile/raw_files.hpp"

#include <fmt/format.h>

#include "engine/process/secrets.hpp"
#include "engine/store/files.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::checks::bench::profile {
namespace {

std::string as_file_name(std::string_view name) {
  static const Regex other("[^A-Za-z0-9_]+");
  return other.replace_all(name, "-").substr(0, 60);
}

}  // namespace

RawFiles::RawFiles(const CheckConfig& common, const Context& context)
    : folders_(*context.choices.profile_folders), check_(as_file_name(common.name)) {}

Sides<std::string> RawFiles::keep(const std::string& number, const Sides<std::filesystem::path>& files,
                                  bool holds_memory) try {
  namespace fs = std::filesystem;
  static const Regex process_id(R"(^[\d-]+\.|(?:\.\d+)+$)"), ours(R"(^\d-.*\.(?:base|head)\.)");
  for (const auto& top : {folders_.in_project, folders_.with_reports}) {
    if (kept_ > 0 || top.empty() || !fs::is_directory(top / check_)) continue;
    for (const auto& entry : fs::directory_iterator(top / check_)) {
      if (ours.found_in(entry.path().filename().string())) fs::remove(entry);
    }
  }
  // These files cannot be masked, and CI uploads the reports' folder.
  const bool stays_here = folders_.with_reports.empty() || holds_memory ||
                          !process::secret_in_file(files.base).empty() ||
                          !process::secret_in_file(files.head).empty();
  if (stays_here) store::write_file(folders_.in_project / ".gitignore", "*\n");
  const auto folder = (stays_here ? folders_.in_project : folders_.with_reports) / check_;
  ++kept_;
  const auto copy = [&](std::string_view side, const fs::path& file) {
    const auto kind = process_id.replace_all(file.filename().string(), "");
    const auto target = folder / fmt::format("{}-{}.{}.{}", kept_, as_file_name(masked(number)), side, kind);
    store::write_pieces(target, [&](const store::Writer& write) { store::read_pieces(file, write); });
    const std::string near = target.lexically_relative(fs::current_path());
    return near.starts_with("../") ? target.string() : near;
  };
  return {copy("base", files.base), copy("head", files.head)};
} catch (const std::runtime_error&) {
  return {};
}

}  // namespace holdfast::checks::bench::profile
