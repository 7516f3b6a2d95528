#pragma once
// What a hunt saw. It grows with the tests and not with the runs, and adding runs in any order or in any
// number of parts gives the same whole.

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include <holdfast/base/time.hpp>
#include <holdfast/report/model.hpp>

namespace holdfast::checks::flake {

struct Run;

struct TestName {
  std::string id{};     ///< unique in a run, and what reports show: "Cache.Refresh"
  std::string name{};   ///< JUnit's `name`, or a TAP line's description: "Refresh"
  std::string group{};  ///< JUnit's `classname`, or Go's package: "Cache"
};

/// The runs in which something happened, in constant space.
struct RunSet {
  int count = 0;
  int first = 0;
  int last = 0;
  int odd = 0;
  std::uint64_t first_seed = 0;
  std::uint64_t fingerprint = 0;  ///< equal for equal sets

  void add(const Run& run);
  void merge(const RunSet& other);
};

/// Something that happened in some runs, with its text from the first of them.
struct Occurrence {
  RunSet runs{};
  std::string message{};
  std::string detail{};
};

using Occurrences = std::map<std::string, Occurrence>;

struct TestTally {
  TestName name{};
  int position = 1;
  int passed = 0;
  int failed = 0;
  int skipped = 0;
  int present = 0;           ///< runs of the whole suite that listed it
  int present_in_green = 0;  ///< those of them that passed
  RunSet failing{};
  Occurrences failures{};  ///< by signature
  bool crashed = false;
  std::string history{};
  Place place{};
  int through_subtests = 0;       ///< failures that were only those of tests inside it
  RunSet repeated{};              ///< runs in which it was not the first entry with its name
  bool fails_second_run = false;  ///< in one process, though it passes once

  int runs() const { return passed + failed; }
  bool is_flaky() const { return passed > 0 && failed > 0; }
};

struct Observations {
  int runs = 0;        ///< of the whole suite
  int extra_runs = 0;  ///< of some tests alone
  int reported = 0;    ///< runs that had a sound report
  int green = 0;       ///< those of them that passed
  RunSet failing{};
  RunSet unreported{};        ///< runs that passed without a report, and without needing one
  Occurrences statuses{};     ///< by status, each with the start and end of a log
  Occurrences unaccounted{};  ///< failures outside the tests
  Occurrences problems{};     ///< by rule id, a space and signature
  std::vector<TestTally> tests{};

  Date today{};
  std::uint64_t seed = 0;
  report::Shard shard{};
  bool downloaded = false;  ///< read from reports, so that there are no statuses
  std::string runner{};     ///< the runner and what it did, in words
  bool shuffled = false;
  std::vector<std::string> new_tests{};
  std::vector<std::string> stale_reports{};  ///< of the first run that had any
  bool stopped_early = false;                ///< because more runs could not change the verdict
};

}  // namespace holdfast::checks::flake
