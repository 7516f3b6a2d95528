#pragma once
// What became of single tests, commit by commit.

#include "engine/history/trends/flakes.hpp"
#include "engine/history/trends/timeline.hpp"

namespace holdfast::history {

/// Consecutive runs of a check, as one test fared in them.
struct Stretch {
  const Run* last = nullptr;
  int runs = 0;
  bool ran = false;  ///< whether the test was in them
  int flaky = 0;     ///< runs in which it both failed and passed
  int failing = 0;   ///< runs in which it never passed
  std::vector<double> ms{};
};

struct DistinctFailure {
  std::string message{};  ///< the latest
  int runs = 0;
  const Run* last = nullptr;
};

struct TestTimeline {
  std::string check{};
  std::string id{};
  std::vector<Stretch> stretches{};         ///< oldest first
  std::vector<DistinctFailure> failures{};  ///< the commonest first
  const Run* began = nullptr;               ///< its first failure
  const Run* failing_since = nullptr;       ///< set if it has not passed since
  std::vector<double> levels{};             ///< the median time of each stretch that has any
  double ms = 0;                            ///< the median of its latest times; 0 if the last run has none
  double slowing = 0;  ///< from its earliest times to those, as a fraction; 0 unless it is clear
  std::optional<QuarantineEntry> quarantine{};
};

inline constexpr std::size_t most_timelines = 2000;

enum class Following {
  failures,  ///< only the tests that have failed, and not their times or when they ran
  all  ///< also those that were timed, and the first `most_timelines` that fit the glob in each check's last
       ///< run
};

std::vector<TestTimeline> test_timelines(const Timeline& timeline, const Lists& lists,
                                         const std::vector<QuarantineEntry>& quarantine, Following following,
                                         const std::string& glob);

}  // namespace holdfast::history
