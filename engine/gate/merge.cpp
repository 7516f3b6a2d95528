#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/gate/execute.hpp"
#include "engine/gate/gate.hpp"
#include "engine/gate/rules.hpp"

namespace holdfast::gate {
namespace {

report::Shard shard_of(const ShardReport& shard) { return shard.report.shard.value_or(report::Shard{}); }

/// The branch is left out: the same commit may be checked out under different names.
std::string commit_of(const report::Report& report) {
  return report.git ? report.git->commit.value_or("no commit") : "no repository";
}

std::string title_of(const report::CheckResult& check) {
  return report::title_of(check.project, check.name, check.label);
}

/// The reports of one project and label are the shards of one run.
std::pair<std::string, std::string> leg_of(const report::Report& report) {
  return report.checks.empty() ? std::pair<std::string, std::string>()
                               : std::pair(report.checks.front().project, report.checks.front().label);
}

std::optional<std::string> other_commit(const ShardReport& first, const ShardReport& other) {
  if (commit_of(other.report) == commit_of(first.report)) return std::nullopt;
  return fmt::format("{} is from another commit than {} ({}, not {})", other.file, first.file,
                     commit_of(other.report), commit_of(first.report));
}

std::optional<std::string> mismatch(const ShardReport& first, const ShardReport& other) {
  const auto differs = [&](std::string_view what) {
    return fmt::format("{} is from another {} than {}", other.file, what, first.file);
  };
  if (auto problem = other_commit(first, other)) return problem;
  if (other.report.config_sha256 != first.report.config_sha256)
    return differs("configuration, selection of checks or uncommitted change");
  if (other.report.version != first.report.version) return differs("version of holdfast");
  if (other.report.base && first.report.base && other.report.base != first.report.base)
    return differs("base");
  if (shard_of(other).count != shard_of(first).count) return differs("number of shards");
  return std::nullopt;
}

/// Leaves in `shards` only those that can be pooled, and says what is wrong with the set.
void sift(std::vector<ShardReport>& shards, std::vector<std::string>& problems) {
  std::map<int, ShardReport> by_index;
  std::set<int> given;
  const std::string label = leg_of(shards.front().report).second;
  auto checks = std::exchange(shards.front().report.checks, {});
  const ShardReport first = shards.front();  // without its checks, which may be large
  shards.front().report.checks = std::move(checks);
  const int count = shard_of(first).count;
  for (auto& shard : shards) {
    const int index = shard_of(shard).index;
    given.insert(index);
    if (auto problem = mismatch(first, shard)) {
      problems.push_back(std::move(*problem));
    } else if (by_index.contains(index)) {
      problems.push_back(
          fmt::format("shard {}/{} is repeated: {} and {}", index, count, by_index[index].file, shard.file));
    } else {
      if (!shard.report.complete)
        problems.push_back(fmt::format("shard {}/{} ({}) is incomplete", index, count, shard.file));
      by_index[index] = std::move(shard);
    }
  }
  std::vector<std::string> missing;
  for (int index = 1; index <= count && missing.size() < 1000; ++index) {
    if (!given.contains(index)) missing.push_back(fmt::format("{}/{}", index, count));
  }
  if (!missing.empty()) {
    problems.push_back(
        fmt::format("missing: shard {}{}", join_some(missing, 10), label.empty() ? "" : " of " + label));
  }
  shards.clear();
  for (auto& entry : by_index) shards.push_back(std::move(entry.second));
}

report::CheckResult untrusted_part(report::CheckResult check, const std::string& cause) {
  check.observations.clear();
  return checks::untrusted(std::move(check), rules::shards_unsound, cause);
}

report::CheckResult pool_parts(const std::vector<report::CheckResult>& parts) {
  const checks::Kind* kind = find_kind(parts.front().kind);
  if (kind == nullptr || kind->pool == nullptr)
    return untrusted_part(parts.front(), "several shards ran this check");
  report::CheckResult whole = kind->pool(parts);
  whole.strict |= parts.front().strict;
  whole.project = parts.front().project;
  whole.label = parts.front().label;
  whole = finished(std::move(whole), {.name = parts.front().name, .configured = true});
  whole.duration_ms = 0;
  for (const auto& part : parts) whole.duration_ms += part.duration_ms;
  // No kind knows of the gate's own findings.
  for (const auto& finding : parts.front().findings) {
    for (const auto& rule : rules::added_by_gate) {
      if (finding.is(rule) && std::ranges::count(whole.findings, finding) == 0) whole.add(rule, finding);
    }
  }
  return whole;
}

/// One check's entries, one from each shard at hand.
report::CheckResult join_entries(std::vector<report::CheckResult> entries) {
  const auto elsewhere = [](const report::CheckResult& entry) { return entry.result == checks::other_shard; };
  if (std::ranges::all_of(entries, elsewhere)) return untrusted_part(entries.front(), "its shard is missing");
  std::erase_if(entries, elsewhere);
  const auto unobserved = std::stable_partition(
      entries.begin(), entries.end(), [](const auto& entry) { return !entry.observations.empty(); });
  if (unobserved == entries.end()) return pool_parts(entries);

  const auto gravest = std::max_element(entries.begin(), entries.end(),
                                        [](const auto& a, const auto& b) { return a.verdict < b.verdict; });
  const bool partly_run = unobserved != entries.begin();
  return partly_run && gravest->verdict < report::Verdict::untrusted
             ? untrusted_part(*gravest, "a shard did not do its share of the runs")
             : std::move(*gravest);
}

report::CheckResult unsound_set(const std::vector<std::string>& problems, const report::Report& merged) {
  report::CheckResult check{
      .name = "shards", .kind = "merge", .result = "UNTRUSTED", .summary = problems.front()};
  if (!merged.checks.empty()) check.place = {merged.checks.front().place.file, 1, 1};
  if (!report::with_titles(merged)) std::tie(check.project, check.label) = leg_of(merged);
  for (const auto& problem : problems) check.raise(rules::shards_unsound, problem).subject = problem;
  check.next = "give merge one complete report from each shard of one run";
  return check;
}

}  // namespace

bool supersede(const std::vector<ShardReport>& shards, const report::Report& earlier) {
  if (earlier.shard) return false;
  const bool is_of_other_run = !earlier.complete || commit_of(earlier) != commit_of(shards.front().report);
  std::set<std::string> titles;
  for (const auto& shard : shards)
    std::ranges::transform(shard.report.checks, std::inserter(titles, titles.end()), title_of);
  const auto is_part = [](const ShardReport& shard) { return shard.report.shard.has_value(); };
  const auto is_given = [&](const report::CheckResult& check) { return titles.contains(title_of(check)); };
  return (earlier.merged || earlier.command == "merge" || std::ranges::all_of(shards, is_part)) &&
         (is_of_other_run || std::ranges::all_of(earlier.checks, is_given));
}

report::Report merge(std::vector<ShardReport> given, std::vector<std::string> problems) {
  const bool is_several = given.size() > 1;
  // The others are compared with the first, so that should be one that ran to its end.
  std::stable_partition(given.begin(), given.end(),
                        [](const ShardReport& shard) { return shard.report.complete; });
  std::map<std::pair<std::string, std::string>, std::vector<ShardReport>> legs;
  for (auto& shard : given) legs[leg_of(shard.report)].push_back(std::move(shard));
  std::vector<ShardReport> shards;
  for (auto& [leg, parts] : legs) {
    sift(parts, problems);
    if (auto problem = shards.empty() ? std::nullopt : other_commit(shards.front(), parts.front())) {
      problems.push_back(std::move(*problem));
    } else {
      std::ranges::move(parts, std::back_inserter(shards));
    }
  }
  std::vector<std::string> order;
  std::map<std::string, std::vector<report::CheckResult>> entries;
  for (auto& shard : shards) {
    for (auto& check : std::exchange(shard.report.checks, {})) {
      const std::string title = title_of(check);
      if (!entries.contains(title)) order.push_back(title);
      entries[title].push_back(std::move(check));
    }
  }
  report::Report merged = shards.front().report;
  merged.shard.reset();
  merged.merged |= is_several;
  // One leg's edits are enough to keep the whole out of the history.
  for (const auto& shard : shards) {
    if (!shard.report.git || shard.report.git->dirty == false || shard.report.untracked_only) continue;
    merged.git = shard.report.git;
    merged.untracked_only = false;
    break;
  }
  for (const auto& shard : shards) merged.time = std::max(merged.time, shard.report.time);
  for (const auto& name : order) merged.checks.push_back(join_entries(std::move(entries[name])));
  merged.verdict = report::overall_verdict(merged.checks);
  if (problems.empty() && !merged.checks.empty()) return merged;

  // Even a `broken` among them is a verdict on something other than the whole run.
  merged.checks.push_back(unsound_set(
      problems.empty() ? std::vector<std::string>{"the reports hold no checks"} : problems, merged));
  merged.command = "merge";
  merged.verdict = report::Verdict::untrusted;
  merged.complete = false;
  return merged;
}

}  // namespace holdfast::gate
