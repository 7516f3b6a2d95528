#pragma once

#include "engine/checks/flake/steady_tests.hpp"
#include "engine/checks/flake/test_command.hpp"

namespace holdfast::checks::flake {

/// Builds Observations.
class Tally {
 public:
  explicit Tally(Observations start = {});

  void add(const Run& run);
  /// A run of only these tests, by id.
  void add_extra(const Run& run, const std::vector<TestName>& tests);
  /// An extra run, of which only these results count.
  void add_cases(const Run& run, const std::vector<testreports::Case>& cases);
  void add_unlisted_pass(const std::string& id) { ++tally_of(number_of(id)).passed; }
  void add_failures_outside_tests(const Run& run);
  void add_problem(const Run& run, const Problem& problem, const std::string& detail = {});
  void merge(const Observations& part);

  /// For a tally that has no tests yet, and whose reports list no id twice. Until expand() or take(), the
  /// tests in seen() are in no order, and leave out those that have passed once in every report.
  void keep_compact() { steady_.emplace(); }
  void expand();
  /// Of all the tests, in the order in which they were first seen.
  const NameIndex& ids() const { return ids_; }

  const Observations& seen() const { return seen_; }
  Observations take();

 private:
  std::size_t number_of(const std::string& id);
  TestTally& tally_of(std::size_t number);
  TestTally& count(const Run& run, const testreports::Case& test, std::size_t number);

  Observations seen_;
  NameIndex ids_;
  std::vector<std::uint32_t> ordinals_;  ///< for each id, its place in `seen_.tests` from 1; 0 if it has none
  std::optional<SteadyTests> steady_;
  std::size_t expected_next_ = 0;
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
