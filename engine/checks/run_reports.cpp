#include <holdfast/checks/run_reports.hpp>

#include <sys/stat.h>

#include <atomic>

#include <fmt/format.h>

#include <holdfast/process/secrets.hpp>
#include <holdfast/process/system.hpp>
#include <holdfast/store/files.hpp>

namespace holdfast::checks {
namespace {

/// Changes whenever the file is written. The change time, unlike the modification time, cannot be set back.
std::string stamp_of(const std::filesystem::path& path) {
  struct stat status {};
  stat(path.c_str(), &status);
  return fmt::format("{} {} {}.{}", status.st_ino, status.st_size, status.st_ctim.tv_sec,
                     status.st_ctim.tv_nsec);
}

/// File times come from a clock that ticks every few milliseconds. A run that rewrote a file within the tick
/// of its last write would leave the stamp as it was, and its report would pass for stale.
void await_next_tick() {
  timespec tick{};
  clock_getres(CLOCK_REALTIME_COARSE, &tick);
  tick.tv_nsec += tick.tv_nsec / 2;
  nanosleep(&tick, nullptr);
}

}  // namespace

RunReports::RunReports(const std::filesystem::path& root, std::string pattern)
    : root_(root), pattern_(std::move(pattern)) {
  static std::atomic<std::uint64_t> counter = 0;
  // Of one length every time, since the size of the environment can sway a timing. It has an extension
  // because GoogleTest and others treat a bare name differently.
  fresh_ = process::scratch_folder() / fmt::format("report-{:08}.out", ++counter);
  if (pattern_.empty()) return;
  for (const auto& path : store::glob_files(root_, pattern_)) stamps_before_[path] = stamp_of(path);
  if (!stamps_before_.empty()) await_next_tick();
}

RunReports::~RunReports() {
  std::error_code ignored;
  std::filesystem::remove_all(fresh_, ignored);
}

Result<std::vector<ReportFile>> RunReports::read(const std::vector<std::string>& secrets) const {
  const bool fixed = !pattern_.empty();
  const auto paths = fixed ? store::glob_files(root_, pattern_)
                           : store::glob_files(fresh_.parent_path(), fresh_.filename().native());
  if (fixed && paths.empty()) return Failure{fmt::format("the run wrote no report at {}", pattern_)};

  std::vector<ReportFile> files;
  std::uint64_t total = 0;
  for (const auto& path : paths) {
    if (const auto before = stamps_before_.find(path);
        before != stamps_before_.end() && before->second == stamp_of(path))
      continue;
    std::string text = store::read_file(path, report_size_limit);
    if ((total += text.size()) > report_size_limit) {
      return Failure{
          fmt::format("one run's reports are larger than the limit of {} MiB", report_size_limit >> 20)};
    }
    files.push_back({.name = fixed ? path.lexically_proximate(root_).string()
                                   : "$HOLDFAST_REPORT" + path.native().substr(fresh_.native().size()),
                     .text = secrets.empty() ? std::move(text) : process::mask_secrets(text, secrets)});
  }
  if (fixed && files.empty())
    return Failure{fmt::format(
        "the report at {} is stale: it was there before, and this run did not write it", pattern_)};
  return files;
}

std::vector<std::string> RunReports::stale() const {
  std::vector<std::string> names;
  for (const auto& [path, stamp] : stamps_before_) {
    if (stamp == stamp_of(path)) names.push_back(path.lexically_proximate(root_).string());
  }
  return names;
}

}  // namespace holdfast::checks
