#pragma once
// Judging the rules of `hold`, and quoted numbers.

#include <holdfast/checks/bench/targets.hpp>

namespace holdfast::checks::bench {

/// Whether every limit and comparison is decided.
bool all_decided(const Spec& spec, const std::vector<Target>& targets);

/// Raises the findings, and gives each target's entry in `result.numbers` its verdict.
void judge_promises(const Spec& spec, const std::vector<Target>& targets, report::Check& result);

}  // namespace holdfast::checks::bench
