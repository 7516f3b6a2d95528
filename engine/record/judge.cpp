#include "engine/record/judge.hpp"

#include <algorithm>

#include "engine/record/capture.hpp"
#include "engine/record/rules.hpp"

namespace holdfast::checks::record {
namespace {

using normalise::Times;

/// The minutes from the record's start to the end of `now`.
std::int64_t minutes_since(const Record& record, const Run& now) {
  const std::string& stamp = record.started_at;
  const auto day = parse_date(stamp.substr(0, 10));
  if (!day || stamp.size() < 16) return 0;
  const auto part = [&](std::size_t at) { return (stamp[at] - '0') * 10 + stamp[at + 1] - '0'; };
  const auto started = *day + std::chrono::hours(part(11)) + std::chrono::minutes(part(14));
  return std::chrono::ceil<std::chrono::minutes>(now.ended - started).count();
}

/// How one run differs from the record.
Findings<Evidence> differences(const Spec& spec, const Observations& seen, const Run& run) {
  constexpr std::size_t most_files = 50;
  Findings<Evidence> found;
  const Run& recorded = seen.record.run;
  if (!run.outcome.ended_like(recorded.outcome)) found.raise(rules::exit_changed, {&run});
  for (const auto& change : changed_files(recorded, run)) {
    if (found.findings.size() < most_files) found.raise(rules::file_changed, {&run, change});
  }
  // What is dropped for this verification alone is in the record's digest of stderr, and among its times.
  const bool is_loosened = !spec.loosen.drop.empty() || spec.loosen.unordered;
  if (compared_sha256(spec, run) != seen.expected_sha256) {
    found.raise(rules::output_changed, {&run});
  } else if (!is_loosened && moved_between_streams(recorded.output, run.output, spec.raw)) {
    found.raise(rules::output_changed, {.run = &run, .is_other_stream = true});
  } else if (const auto time = is_loosened ? std::nullopt : moved_time(seen.record, run)) {
    found.raise(rules::output_changed, {.run = &run, .time = time});
  }
  return found;
}

}  // namespace

std::vector<FileChange> changed_files(const Run& recorded, const Run& now) {
  std::map<std::string_view, FileChange> by_path;
  for (const auto& file : recorded.files) by_path[file.path].recorded = &file;
  for (const auto& file : now.files) {
    if (!file.sha256.empty()) by_path[file.path].now = &file;
  }
  std::vector<FileChange> changes;
  for (const auto& [path, pair] : by_path) {
    const bool is_same = pair.recorded != nullptr && pair.now != nullptr && *pair.recorded == *pair.now &&
                         (pair.now->written || !pair.recorded->written);
    if (!is_same) changes.push_back(pair);
  }
  return changes;
}

bool moved_between_streams(const Output& recorded, const Output& now, bool raw) {
  return !recorded.stderr_sha256.empty() &&
         (raw ? recorded.stderr_bytes != now.stderr_bytes : recorded.stderr_sha256 != now.stderr_sha256);
}

std::optional<MovedTime> moved_time(const Record& record, const Run& now) {
  std::vector<Times> before = record.run.output.times, after = now.output.times;
  if (std::ranges::count(record.normalisers, normalise::unordered_name, &normalise::Normaliser::name) > 0) {
    if (std::max(before.size(), after.size()) == normalise::times_limit) return std::nullopt;
    for (auto* times : {&before, &after}) std::ranges::sort(*times, {}, &Times::minute);
  }
  // Two machines' clocks differ a little, and over days a program's own time zone may change to summer time.
  constexpr std::int64_t skew = 2;
  const std::int64_t elapsed = minutes_since(record, now);
  const auto is_allowed = [&](std::int64_t step) {
    return step >= std::min<std::int64_t>(elapsed, 0) - skew &&
           step <= std::max<std::int64_t>(elapsed, 0) + skew + std::clamp<std::int64_t>(elapsed / 24, 0, 60);
  };
  for (auto old = before.begin(), fresh = after.begin(); old != before.end() && fresh != after.end();) {
    const std::int64_t step = fresh->minute - old->minute;
    // A time that gives no zone may be the machine's local time.
    if (!is_allowed(step) && !is_allowed(step - now.utc_offset + record.run.utc_offset))
      return MovedTime{old->minute, fresh->minute};
    const auto both = std::min(old->count, fresh->count);
    if ((old->count -= both) == 0) ++old;
    if ((fresh->count -= both) == 0) ++fresh;
  }
  return std::nullopt;
}

Judgement judge(const Spec& spec, const Observations& seen) {
  Judgement judged;
  if (seen.runs.empty() || !ran(seen.runs.back().outcome)) {
    judged.raise(rules::not_run, {});
    return judged;
  }
  const Run& first = seen.runs.front();
  std::vector<Judgement::Finding> changes;
  for (const Run& run : seen.runs) {
    const auto found = differences(spec, seen, run).findings;
    judged.reproduced += found.empty() ? 1 : 0;
    judged.is_flaky |= !run.outcome.ended_like(first.outcome) || run.files != first.files ||
                       compared_sha256(spec, run) != compared_sha256(spec, first);
    // Each kind of difference is told of the first run that shows it.
    std::ranges::copy_if(found, std::back_inserter(changes), [&](const auto& finding) {
      return std::ranges::none_of(
          changes, [&](const auto& told) { return told.rule == finding.rule && told.evidence.run != &run; });
    });
  }
  if (judged.is_flaky) judged.raise(rules::runs_disagree, {});
  judged.findings.insert(judged.findings.end(), changes.begin(), changes.end());
  if (judged.findings.empty() && all_dropped(first)) judged.raise(rules::nothing_compared, {});
  return judged;
}

}  // namespace holdfast::checks::record
