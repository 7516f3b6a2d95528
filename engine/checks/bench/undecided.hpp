#pragma once
// What is still undecided, and what evidence would settle it.

#include <vector>

#include <holdfast/checks/bench/observations.hpp>
#include <holdfast/checks/bench/spec.hpp>

namespace holdfast::checks::bench {

/// In rising order of precedence.
enum class Needs { pairs, pairs_alone, longer_pairs_alone, layouts };

struct Undecided {
  std::size_t benchmark = 0;
  Needs needs = Needs::pairs;
  Placement placement = Placement::alone;  ///< the sharpest that its guards allow
  int pairs = 0;                           ///< that count so far
  bool leans_worse = false;
  bool is_shown = false;  ///< the sign test has its answer, and only waits for the runs alone to agree
};

struct Assessment {
  bool is_blocked = false;  ///< something that no more runs could mend
  bool has_regression = false;
  bool is_noisy = false;  ///< a compared number is known not to be constant, so it needs the sign test
  std::vector<Undecided> undecided{};
};

/// Each benchmark must have had its first pair.
Assessment assess(const Spec& spec, const Observations& seen);

}  // namespace holdfast::checks::bench
