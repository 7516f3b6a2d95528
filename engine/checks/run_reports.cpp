#include "engine/checks/run_reports.hpp"

#include <atomic>

#include <fmt/format.h>

#include "engine/process/system.hpp"

namespace holdfast::checks {

RunReports::RunReports(const std::filesystem::path& root, std::string pattern)
    : root_(root),
      pattern_(std::move(pattern)),
      watch_(pattern_.empty() ? std::vector<std::filesystem::path>{} : store::glob_files(root_, pattern_)) {
  static std::atomic<std::uint64_t> counter = 0;
  // Of one length every time, since the size of the environment can sway a timing. It has an extension
  // because some runners treat a bare name differently.
  fresh_ = process::scratch_folder() / fmt::format("report-{:08}.out", ++counter);
}

RunReports::~RunReports() { store::remove_tree(fresh_); }

Result<std::vector<ReportFile>> RunReports::read() const {
  const bool fixed = !pattern_.empty();
  const auto paths = fixed ? store::glob_files(root_, pattern_)
                           : store::glob_files(fresh_.parent_path(), fresh_.filename().native());
  if (fixed && paths.empty()) return Failure{fmt::format("the run wrote no report at {}", pattern_)};

  std::vector<ReportFile> files;
  std::uint64_t total = 0;
  for (const auto& path : paths) {
    if (watch_.is_untouched(path)) continue;
    std::string text = store::read_file(path, report_size_limit);
    if ((total += text.size()) > report_size_limit) {
      return Failure{
          fmt::format("one run's reports are larger than the limit of {} MiB", report_size_limit >> 20)};
    }
    files.push_back({.name = fixed ? path.lexically_proximate(root_).string()
                                   : "$HOLDFAST_REPORT" + path.native().substr(fresh_.native().size()),
                     .text = std::move(text)});
  }
  if (fixed && files.empty())
    return Failure{fmt::format(
        "the report at {} is stale: it was there before, and this run did not write it", pattern_)};
  return files;
}

std::vector<std::string> RunReports::stale() const {
  std::vector<std::string> names;
  for (const auto& path : watch_.untouched()) names.push_back(path.lexically_proximate(root_).string());
  return names;
}

}  // namespace holdfast::checks
