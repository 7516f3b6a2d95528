#pragma once
// Which slowdowns are explained, and what the paired runs say of each.

#include "engine/bench/judge/judge.hpp"
#include "engine/profile/comparison.hpp"

namespace holdfast::checks::bench::profile {

struct Subject {
  std::string number{};
  Slowdown slowdown{};
  std::string benchmark{};    ///< its id; empty if the command is run whole
  bool is_whole_run = false;  ///< one iteration is one run of the command
  bool runs_in_company = false;
  /// Its time cannot be told from that of others which the same run measures.
  bool shares_its_run = false;
};

/// The part of a side's time that the paired runs spent on a CPU.
double busy_part(const Series& series, const std::vector<Pair>& pairs, Usage Pair::*side);

/// The worst first, and one for each benchmark. Without `regressions_only`, any slowdown will do or, failing
/// that, one compared speed.
std::vector<Subject> subjects_of(const Observations& seen, const Judgement& judged, bool regressions_only);

}  // namespace holdfast::checks::bench::profile
