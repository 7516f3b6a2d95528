#include "engine/testing/run/logs.hpp"

#include <fmt/format.h>

#include "engine/base/secrets.hpp"
#include "engine/checks/run_reports.hpp"
#include "engine/store/files.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::checks::flake {

namespace {

/// Throws an Error if the folder has files of our names that no hunt wrote. A hunt writes meta.txt first.
std::vector<std::filesystem::path> earlier_logs(const std::filesystem::path& folder) {
  static const Regex log_name(R"(^run-\d{2,}\.log$)");
  static const Regex own_meta(R"(^(?:run-\d{2,}  .*  seed \d+\r?\n)*$)");
  std::vector<std::filesystem::path> logs;
  if (!std::filesystem::is_directory(folder)) return logs;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (log_name.found_in(entry.path().filename().string())) logs.push_back(entry.path());
  }
  const auto meta = folder / "meta.txt";
  const bool has_meta = std::filesystem::exists(meta);
  if (has_meta ? own_meta.found_in(store::read_file(meta, report_size_limit)) : logs.empty()) return logs;
  throw Error(
      fmt::format("{} was not written by holdfast, and would be replaced: keep the logs in another folder",
                  (has_meta ? meta : logs.front()).string()));
}

}  // namespace

LogFolder::LogFolder(std::filesystem::path folder, Keep keep, int last_run)
    : folder_(std::move(folder)),
      keep_(keep),
      width_(std::max<std::size_t>(2, std::to_string(last_run).size())) {
  for (const auto& log : earlier_logs(folder_)) {
    std::error_code error;
    std::filesystem::remove(log, error);
    if (error) throw Error(fmt::format("cannot remove the old log {}: {}", log.string(), error.message()));
  }
  finish();
}

std::vector<LogFolder> log_folders(const Spec& spec, const std::filesystem::path& root, int last_run) {
  std::vector<LogFolder> folders;
  if (!spec.keep_logs.empty()) folders.emplace_back(root / spec.keep_logs, LogFolder::Keep::all, last_run);
  if (!spec.keep_samples.empty())
    folders.emplace_back(root / spec.keep_samples, LogFolder::Keep::samples, last_run);
  return folders;
}

bool LogFolder::is_sample(const Run& run) {
  constexpr int per_failure = 3;
  constexpr std::size_t most_failures = 50;
  const auto found = failures_in(run);
  // Beside a test that always fails no run passes, so the best run so far stands in for a pass.
  bool wanted = found.size() < fewest_failures_;
  fewest_failures_ = std::min(fewest_failures_, found.size());
  for (const auto& failure : found) {
    if (kept_by_signature_.size() >= most_failures && !kept_by_signature_.contains(failure.signature))
      continue;
    wanted |= ++kept_by_signature_[failure.signature] <= per_failure;
  }
  return wanted;
}

void LogFolder::add(const Run& run) {
  if (keep_ == Keep::samples && !is_sample(run)) return;
  const std::string name = fmt::format("run-{:0{}}", run.number, width_);
  store::write_file(folder_ / (name + ".log"), masked(run.log));
  meta_[run.number] = fmt::format("{}  {}  {}  seed {}\n", name, run.outcome.describe(),
                                  format_duration(run.outcome.wall), run.seed);
}

void LogFolder::finish() const {
  std::string text;
  for (const auto& [number, line] : meta_) text += line;
  store::write_file(folder_ / "meta.txt", text);
}

}  // namespace holdfast::checks::flake
