#include <algorithm>

#include "engine/record/rules.hpp"
#include "engine/record/verify.hpp"

namespace holdfast::checks::record {

namespace {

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
