#include <algorithm>

#include "engine/checks/record/rules.hpp"
#include "engine/checks/record/verify.hpp"

namespace holdfast::checks::record {

Judgement judge(const Spec& spec, const Observations& seen) {
  Judgement judged;
  if (seen.runs.empty() || !ran(seen.runs.back().run.outcome)) {
    judged.raise(rules::not_run, {});
    return judged;
  }
  const Run& first = seen.runs.front().run;
  const Run& recorded = seen.record.run;
  for (const auto& each : seen.runs) {
    const auto agrees = [&](const Run& other, const std::string& sha256) {
      return each.run.outcome.ended_like(other.outcome) && each.run.files == other.files &&
             compared_sha256(spec, each.run) == sha256;
    };
    judged.reproduced += agrees(recorded, seen.expected_sha256) ? 1 : 0;
    judged.is_flaky |= !agrees(first, compared_sha256(spec, first));
  }
  if (judged.is_flaky) judged.raise(rules::runs_disagree, {});
  const auto raise_if_any = [&](const report::Rule& rule, const auto& differs, std::size_t file = 0) {
    if (const auto found = std::ranges::find_if(seen.runs, differs, &Observed::run); found != seen.runs.end())
      judged.raise(rule, {&found->run, file});
  };
  raise_if_any(rules::exit_changed,
               [&](const Run& run) { return !run.outcome.ended_like(recorded.outcome); });
  for (std::size_t file = 0; file < recorded.files.size(); ++file)
    raise_if_any(
        rules::file_changed, [&](const Run& run) { return run.files.at(file) != recorded.files[file]; },
        file);
  raise_if_any(rules::output_changed,
               [&](const Run& run) { return compared_sha256(spec, run) != seen.expected_sha256; });
  if (judged.findings.empty() && all_dropped(first)) judged.raise(rules::nothing_compared, {});
  return judged;
}

}  // namespace holdfast::checks::record
