#include <holdfast/checks/flake/logs.hpp>

#include <fmt/format.h>

#include <holdfast/base/regex.hpp>
#include <holdfast/store/files.hpp>

namespace holdfast::checks::flake {

LogFolder::LogFolder(std::filesystem::path folder, Keep keep, int last_run)
    : folder_(std::move(folder)),
      keep_(keep),
      width_(std::max<std::size_t>(2, std::to_string(last_run).size())) {
  static const Regex ours(R"(^run-\d{2,}\.log$)");
  finish();
  for (const auto& entry : std::filesystem::directory_iterator(folder_)) {
    std::error_code error;
    if (ours.found_in(entry.path().filename().string())) std::filesystem::remove(entry.path(), error);
    if (error)
      throw Error(fmt::format("cannot remove the old log {}: {}", entry.path().string(), error.message()));
  }
}

bool LogFolder::is_sample(const Run& run) {
  constexpr int per_failure = 3;
  constexpr std::size_t most_failures = 50;
  const auto found = symptoms(run);
  // Beside a test that always fails no run passes, so the best run so far stands in for a pass.
  bool wanted = found.size() < fewest_symptoms_;
  fewest_symptoms_ = std::min(fewest_symptoms_, found.size());
  for (const auto& symptom : found) {
    if (kept_by_signature_.size() >= most_failures && !kept_by_signature_.contains(symptom.signature))
      continue;
    wanted |= ++kept_by_signature_[symptom.signature] <= per_failure;
  }
  return wanted;
}

void LogFolder::add(const Run& run) {
  if (keep_ == Keep::samples && !is_sample(run)) return;
  const std::string name = fmt::format("run-{:0{}}", run.number, width_);
  store::write_file(folder_ / (name + ".log"), run.log);
  meta_[run.number] = fmt::format("{}  {}  {}  seed {}\n", name, run.outcome.describe(),
                                  format_duration(run.outcome.wall), run.seed);
}

void LogFolder::finish() const {
  std::string text;
  for (const auto& [number, line] : meta_) text += line;
  store::write_file(folder_ / "meta.txt", text);
}

}  // namespace holdfast::checks::flake
