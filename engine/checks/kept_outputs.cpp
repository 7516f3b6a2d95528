#include "engine/checks/kept_outputs.hpp"

#include <set>

#include "engine/base/text.hpp"
#include "engine/git/repository.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::checks {
namespace {

namespace fs = std::filesystem;

/// Putting back part of a build, or of a tool's cache, would leave it at odds with the rest.
bool is_passed_over(const fs::path& folder) {
  std::error_code ignored;
  return is_any(folder.filename().native(), ".git", "node_modules", ".fingerprint", "CMakeFiles") ||
         fs::exists(folder / "pyvenv.cfg", ignored) || contains(folder.filename().native(), "cache");
}

}  // namespace

std::vector<fs::path> KeptOutputs::written_since_start() const {
  static const Regex report(
      R"((?:\.(?:xml|jsonl?|tap|trx|html|info|lcov|out|log|cov|p?prof|exec)|/\.coverage)$)");
  std::set<fs::path> files;
  std::error_code ignored;
  auto words = command_.argv;
  for (const auto& [name, value] : command_.env) words.push_back(value);
  for (const auto& word : words) {
    const std::string parts = replace_all(replace_all(word, "=", " "), ":", " ");
    for (const auto part : split(parts, ' ')) files.insert(command_.cwd / part);
    files.insert(command_.cwd / word.substr(word.find('=') + 1));
  }
  std::erase_if(files, store::is_program);
  for (fs::recursive_directory_iterator entry(root_, fs::directory_options::skip_permission_denied, ignored),
       end;
       entry != end; entry.increment(ignored)) {
    if (entry->is_directory(ignored) && is_passed_over(*entry)) entry.disable_recursion_pending();
    if (report.found_in(entry->path().native())) files.insert(*entry);
  }
  std::erase_if(files, [&](const fs::path& file) {
    return !fs::is_regular_file(file, ignored) || fs::last_write_time(file, ignored) < *start_;
  });
  // A tracked file may be one that its owner is editing meanwhile.
  const auto repository = files.empty() ? std::nullopt : git::Repository::discover(command_.cwd);
  std::erase_if(files, [&](const fs::path& file) {
    const fs::path path = fs::weakly_canonical(file, ignored);
    return repository && store::is_inside(path, repository->root()) &&
           repository->tracks(path.lexically_relative(repository->root()));
  });
  return {files.begin(), files.end()};
}

void KeptOutputs::before_whole_run() {
  put_back();
  // A file's time comes from a clock that lags by up to a tick.
  start_ = fs::file_time_type::clock::now() - std::chrono::milliseconds(20);
}

void KeptOutputs::before_other_run() {
  if (!start_) return;
  for (const auto& file : written_since_start()) {
    if (!folder_) folder_.emplace(process::scratch_folder());
    const fs::path copy = folder_->path() / std::to_string(copies_.size());
    if (std::error_code ignored; fs::copy_file(file, copy, ignored)) copies_.emplace(file, copy);
  }
  start_.reset();
}

void KeptOutputs::put_back() {
  for (const auto& [file, copy] : std::exchange(copies_, {})) {
    if (!store::same_content(file, copy))
      store::write_file(file, store::read_file(copy, std::uint64_t{4} << 30));
  }
  folder_.reset();
}

}  // namespace holdfast::checks
