#pragma once
// What is still undecided, and what evidence would settle it.

#include <vector>

#include "engine/bench/judge/stages.hpp"

namespace holdfast::checks::bench {

struct Undecided {
  std::size_t benchmark = 0;
  Step step{};
  int pairs = 0;    ///< of its stage so far
  int lacking = 0;  ///< the fewest more that could decide it
  bool leans_worse = false;
  bool is_close_call = false;  ///< many pairs have left it near its threshold, and ruled out anything grave
  /// It is far dearer than the others, seems to hold, and is shown not to be worse by twice its threshold.
  bool is_straggler = false;
  Seconds iteration{};  ///< as far as the pilot has shown it
};

struct Assessment {
  bool is_blocked = false;  ///< something that no more runs could mend
  bool has_regression = false;
  bool seems_regressed = false;  ///< the same, or else only a safeguard stands in the way
  bool is_noisy = false;         ///< a compared number is known not to be constant, so it needs the sign test
  std::vector<Undecided> undecided{};
};

/// Each benchmark must have had its first pair.
Assessment assess(const Spec& spec, const Observations& seen);

}  // namespace holdfast::checks::bench
