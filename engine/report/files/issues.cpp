#include "engine/report/files/issues.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include <fmt/format.h>

#include "engine/base/text.hpp"

namespace holdfast::writers {
namespace {

report::Level level_in_gate(const report::CheckResult& check, report::Level level) {
  if (!check.required) return std::min(level, report::Level::warning);
  const bool fails_for_doubt = check.fails_gate() && check.verdict == report::Verdict::inconclusive;
  return fails_for_doubt && level == report::Level::warning ? report::Level::error : level;
}

bool in_repository(const Place& place) {
  return !place.file.empty() && !place.file.starts_with('/') && !place.file.starts_with("../");
}

/// FNV-1a. A fingerprint only has to tell findings apart, and no one gains by forging one.
std::uint64_t hash_of(std::string_view text) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
  return hash;
}

}  // namespace

std::vector<Issue> ranked_issues(const report::Report& report) {
  std::vector<Issue> issues;
  for (const auto& check : report.checks) {
    std::map<report::Level, int> taken;
    for (const auto& finding : check.findings) {
      const auto level = level_in_gate(check, finding.level);
      issues.push_back({&check, &finding, level, in_repository(finding.place) ? finding.place : check.place,
                        taken[level]++});
    }
  }
  std::ranges::stable_sort(issues, [](const Issue& a, const Issue& b) {
    return std::tie(b.level, a.turn, b.check->verdict) < std::tie(a.level, b.turn, a.check->verdict);
  });
  std::map<std::uint64_t, int> seen;
  for (auto& issue : issues) {
    const auto title = report::title_of(issue.check->project, issue.check->name, issue.check->label);
    const auto hash = hash_of(fmt::format("{}\n{}\n{}", title, issue.finding->rule, issue.finding->subject));
    issue.fingerprint = fmt::format("{:016x}:{}", hash, ++seen[hash]);
  }
  return issues;
}

Place anchored(const Issue& issue) {
  Place place = in_repository(issue.place) ? issue.place : Place{.file = "README.md"};
  while (place.file.starts_with("./")) place.file.erase(0, 2);
  place.line = std::max(place.line, 1);
  return place;
}

std::string explain(const report::Finding& finding, std::size_t bytes) {
  std::string text = shorten(printable(finding.message), bytes / 3);
  const std::string next =
      finding.next.empty() ? "" : fmt::format("\nNext: {}", shorten(printable(finding.next), bytes / 3));
  std::string detail = printable(finding.detail);
  while (detail.ends_with('\n')) detail.pop_back();
  if (!detail.empty()) text += fmt::format("\n{}", shorten(detail, bytes - text.size() - next.size()));
  return text + next;
}

}  // namespace holdfast::writers
