#pragma once
// Judging the rules of `hold`, and quoted numbers.

#include <holdfast/checks/bench/targets.hpp>

namespace holdfast::checks::bench {

/// Whether more runs could still change the verdict on its `max` or `min`.
bool has_open_limit(const Spec& spec, const Target& target);

/// For all the check's comparisons, also those of other shards.
Referee referee_of(const Spec& spec, const Observations& seen, const std::vector<Target>& targets);

/// Raises the findings, and gives each target's entry in `result.numbers` its verdict.
void judge_promises(const Spec& spec, const Observations& seen, const std::vector<Target>& targets,
                    report::Check& result);

}  // namespace holdfast::checks::bench
