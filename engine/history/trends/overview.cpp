#include "engine/history/trends/overview.hpp"

#include <algorithm>
#include <cmath>

#include "engine/base/text.hpp"
#include "engine/history/parallel.hpp"
#include "engine/stats/rates.hpp"

namespace holdfast::history {
namespace {

bool fits(const std::string& glob, const std::string& name) { return glob == name || glob_match(glob, name); }

bool fits_check(const std::string& glob, const std::string& title) {
  return fits(glob, title) || fits(glob, std::string(name_in(title)));
}

/// By every check that runs the test, since a nightly hunt sees more of it than the step whose entry it is.
std::optional<Releasable> release_of(const QuarantineEntry& entry, const std::vector<TestRecord>& tests) {
  std::map<std::string_view, std::vector<const TestRecord*>> by_id;
  for (const auto& test : tests) {
    if (glob_match(entry.test, test.id)) by_id[test.id].push_back(&test);
  }
  if (by_id.empty()) return std::nullopt;
  Releasable found{entry, std::numeric_limits<std::int64_t>::max()};
  for (const auto& [id, records] : by_id) {
    const auto failed_at = [](const TestRecord* test) {
      return test->last_failure != nullptr ? test->last_failure->time : 0;
    };
    found.passes = std::min(found.passes, std::ranges::max(records, {}, [&](const TestRecord* test) {
                                            return std::pair(failed_at(test), test->passed_since_failure);
                                          })->passed_since_failure);
  }
  const double rate = entry.max_rate && *entry.max_rate > 0 && *entry.max_rate < 1 ? *entry.max_rate : 0.05;
  return found.passes >= stats::runs_to_bound(rate) ? std::optional(found) : std::nullopt;
}

}  // namespace

Overview overview_of(const History& history, const Graph& graph, const Settings& settings,
                     const Filter& filter, const std::vector<QuarantineEntry>& quarantine) {
  Overview overview{.timeline = timeline_of(history.runs, graph), .problems = history.problems};
  overview.series = series_in(overview.timeline, history.lists, settings);
  std::erase_if(overview.series, [&](const Series& series) {
    return !fits_check(filter.check, series.check) || !fits(filter.name, series.name);
  });
  for_each_index(overview.series.size(),
                 [&](std::size_t index) { find_changes(overview.timeline, overview.series[index]); });
  std::ranges::stable_sort(overview.series, std::greater{}, [](const Series& series) {
    return std::pair(std::abs(series.overall), series.changes.size());
  });

  std::vector<const Run*> runs;
  runs.reserve(overview.timeline.moments.size());
  for (const auto& moment : overview.timeline.moments) runs.push_back(moment.run);
  overview.tests = test_records(runs, history.lists);
  runs.clear();
  for (const auto& moment : overview.timeline.moments) {
    if (!moment.superseded) runs.push_back(moment.run);
  }
  overview.timelines = test_timelines(runs, history.lists, quarantine);
  for (const auto& entry : quarantine) {
    const auto release = fits(filter.check, entry.check) ? release_of(entry, overview.tests) : std::nullopt;
    if (release) overview.releasable.push_back(*release);
  }
  const auto is_left_out = [&](const auto& test) {
    return !fits_check(filter.check, test.check) || !fits(filter.name, test.id);
  };
  std::erase_if(overview.tests, is_left_out);
  std::erase_if(overview.timelines, is_left_out);
  return overview;
}

}  // namespace holdfast::history
