#include "engine/history/trends/overview.hpp"

#include <algorithm>
#include <cmath>

#include "engine/base/text.hpp"
#include "engine/history/parallel.hpp"
#include "engine/stats/rates.hpp"

namespace holdfast::history {
namespace {

bool fits(const Filter& filter, const std::string& title, const std::string& name) {
  return (glob_match(filter.check, title) || glob_match(filter.check, name_in(title))) &&
         glob_match(filter.name, name);
}

/// By every check that runs the test, since a nightly hunt sees more of it than the step whose entry it is.
std::optional<Releasable> release_of(const QuarantineEntry& entry, const std::vector<TestRecord>& tests) {
  // When each test last failed, and its passes since.
  std::map<std::string_view, std::pair<Time, std::int64_t>> by_id;
  for (const auto& test : tests) {
    if (!glob_match(entry.test, test.id)) continue;
    const std::pair own(test.last_failure != nullptr ? test.last_failure->time : 0,
                        test.passed_since_failure);
    auto& latest = by_id.try_emplace(test.id, own).first->second;
    latest = std::max(latest, own);
  }
  if (by_id.empty()) return std::nullopt;
  Releasable found{entry, std::numeric_limits<std::int64_t>::max()};
  for (const auto& [id, latest] : by_id) found.passes = std::min(found.passes, latest.second);
  const double rate = entry.max_rate && *entry.max_rate > 0 && *entry.max_rate < 1 ? *entry.max_rate : 0.05;
  return found.passes >= stats::runs_to_bound(rate) ? std::optional(found) : std::nullopt;
}

}  // namespace

std::vector<TestTimeline> Overview::timelines(Following following) const {
  auto found = test_timelines(timeline, *lists, quarantine, following, filter.name);
  std::erase_if(found, [&](const TestTimeline& test) { return !fits(filter, test.check, test.id); });
  return found;
}

Overview overview_of(const History& history, const Graph& graph, const Settings& settings,
                     const Filter& filter, const std::vector<QuarantineEntry>& quarantine) {
  Overview overview{.timeline = timeline_of(history.runs, graph),
                    .problems = history.problems,
                    .lists = &history.lists,
                    .filter = filter,
                    .quarantine = quarantine};
  overview.series = series_in(overview.timeline, history.lists, settings);
  std::erase_if(overview.series,
                [&](const Series& series) { return !fits(filter, series.check, series.name); });
  for_each_index(overview.series.size(),
                 [&](std::size_t index) { find_changes(overview.timeline, overview.series[index]); });
  std::ranges::stable_sort(overview.series, std::greater{}, [](const Series& series) {
    return std::pair(std::abs(series.overall), series.changes.size());
  });

  std::vector<const Run*> runs;
  runs.reserve(overview.timeline.moments.size());
  for (const auto& moment : overview.timeline.moments) runs.push_back(moment.run);
  overview.tests = test_records(runs, history.lists);
  for (const auto& entry : quarantine) {
    const auto release = glob_match(std::string(name_in(filter.check)), entry.check)
                             ? release_of(entry, overview.tests)
                             : std::nullopt;
    if (release) overview.releasable.push_back(*release);
  }
  std::erase_if(overview.tests, [&](const TestRecord& test) { return !fits(filter, test.check, test.id); });
  return overview;
}

}  // namespace holdfast::history
