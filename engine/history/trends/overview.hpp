#pragma once
// All that `history show` tells.

#include <string>
#include <vector>

#include "engine/history/trends/flakes.hpp"
#include "engine/history/trends/series.hpp"
#include "engine/history/trends/test_timelines.hpp"

namespace holdfast::history {

/// An entry whose tests have passed often enough since they last failed.
struct Releasable {
  QuarantineEntry entry{};
  std::int64_t passes = 0;  ///< of the one with the fewest
};

/// Globs.
struct Filter {
  std::string check = "*";
  std::string name = "*";
};

/// It refers to the History that it was made from.
struct Overview {
  Timeline timeline{};
  std::vector<Series> series{};  ///< those that moved the most first
  std::vector<TestRecord> tests{};
  std::vector<Releasable> releasable{};
  std::vector<std::string> problems{};
  std::string commit_link{};
  const Lists* lists = nullptr;
  Filter filter{};
  std::vector<QuarantineEntry> quarantine{};

  /// Made when asked for, since only the page needs more than the failures.
  std::vector<TestTimeline> timelines(Following following) const;
  const Run& run_of(const Point& point) const { return *timeline.moments[point.moment].run; }
};

Overview overview_of(const History& history, const Graph& graph, const Settings& settings,
                     const Filter& filter, const std::vector<QuarantineEntry>& quarantine);

}  // namespace holdfast::history
