#pragma once

#include <unordered_map>

#include "engine/testing/run/test_command.hpp"

namespace holdfast::checks::flake {

/// Adds runs to Observations, which must outlive it. Tests stay in the order in which they were first seen.
class Tally {
 public:
  explicit Tally(Observations& seen);

  void add(const Run& run);
  /// A run of only these tests, by id.
  void add_extra(const Run& run, const std::vector<TestName>& tests);
  /// An extra run, of which only these results count.
  void add_cases(const Run& run, const std::vector<testreports::Case>& cases);
  void add_failures_outside_tests(const Run& run);
  void add_problem(const Run& run, const Problem& problem, const std::string& detail = {});
  void merge(const Observations& part);
  const std::unordered_map<std::string, std::size_t>& places() const { return places_; }
  /// Adds the test if it is new.
  TestTally& tally_of(const std::string& id);

 private:
  TestTally& count(const Run& run, const testreports::Case& test);

  Observations& seen_;
  std::unordered_map<std::string, std::size_t> places_;  ///< in `seen_.tests`, by id
};

/// Adds a failed case under its signature. Past a few signatures, further ones share an entry.
void add_failure(Occurrences& failures, const Run& run, const testreports::Case& test);

/// Some runners list a failed attempt as one more clean case. Where a name's count varies between runs, this
/// gives those attempts to the test as failures. None if no count varies.
std::optional<Observations> with_retries_folded(const Observations& seen);

/// Turns each test's place, as its report or its failure spells it, into a file that exists under `top`, or
/// else into no place. `cwd` is where the runner ran.
void locate_tests(std::vector<TestTally>& tests, const std::filesystem::path& cwd,
                  const std::filesystem::path& top);

}  // namespace holdfast::checks::flake
