#pragma once
// Which pairs to run next. Planning is a pure function of what has been seen.

#include <array>
#include <vector>

#include "engine/base/random.hpp"
#include "engine/bench/measure/undecided.hpp"

namespace holdfast::checks::bench {

/// One pair: a run of these benchmarks on each side that has them.
struct Job {
  std::vector<std::size_t> benchmarks{};
  int number = 0;           ///< HOLDFAST_RUN
  Need need = Need::pairs;  ///< a run of full length is of one side only
  Method method{};
  bool exclusive = true;
  bool owed = false;  ///< one of the first `runs`, which are made whatever the budget
  bool base_first = false;
  std::size_t repeats = 1;  ///< how many pairs it is to give
  // By Role.
  std::array<std::size_t, 2> padding{};
  std::array<int, 2> layout{};
};

/// One round for each benchmark in doubt.
std::vector<Job> plan_round(const Spec& spec, const Observations& seen,
                            const std::vector<Undecided>& undecided, Random& random);

/// The time that the benchmarks in doubt need for the fewest pairs that could decide anything.
Seconds least_budget(const Observations& seen, const std::vector<Undecided>& undecided);
/// The same for a suite of which all that is known is the time of a pair of whole runs.
Seconds least_budget(Seconds whole_pair, std::size_t cpus);

}  // namespace holdfast::checks::bench
