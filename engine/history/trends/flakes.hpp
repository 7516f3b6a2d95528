#pragma once
// What the history says about tests.

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "engine/history/run.hpp"
#include <holdfast/base/provenance.hpp>

namespace holdfast::history {

struct TestRecord {
  std::string check{};
  std::string id{};
  std::int64_t passed = 0;
  std::int64_t failed = 0;
  std::int64_t passed_since_failure = 0;
  int flaky_runs = 0;
  double wasted_ms = 0;
  Time first_seen = 0;
  const Run* last_failure = nullptr;
  std::string message{};  ///< of that failure
};

/// Of every test in `runs`, those that waste the most time first. The records refer to the runs.
std::vector<TestRecord> test_records(std::vector<const Run*> runs, const Lists& lists);

struct QuarantineEntry {
  std::string check{};
  std::string test{};  ///< a glob
  std::optional<double> max_rate{};
  Place place{};
  Date until{};
  std::string owner{};
  std::string reason{};
  bool mute = false;
};

inline constexpr std::chrono::days flake_memory{30};

/// The last day on which each test flaked, by its id and then by the failure's signature.
using KnownFlakes = std::map<std::string, std::map<std::string, Date>>;

/// Those seen on the default branch within `flake_memory`, in runs that are `before_change`, which has a flag
/// for each. None if any entry was unreadable, since that may be the one in which a test always failed.
/// Only the checks that `runs_same_suite` count.
KnownFlakes known_flakes(const History& history, const std::vector<bool>& before_change, Date today,
                         const std::function<bool(const CheckRun&)>& runs_same_suite);

/// The tests that have failed in those checks, and not in a run of the default branch that is as new or
/// newer.
std::set<std::string> passed_since(const History& history,
                                   const std::function<bool(const CheckRun&)>& runs_same_suite);

}  // namespace holdfast::history
