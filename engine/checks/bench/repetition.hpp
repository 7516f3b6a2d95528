#pragma once
// Judging a check that has no rules: does every number repeat?

#include <holdfast/checks/bench/observations.hpp>
#include <holdfast/checks/bench/spec.hpp>

namespace holdfast::checks::bench {

/// `result.numbers` is filled in already. Sets the summary.
void judge_repetition(const Spec& spec, const Observations& seen, report::Check& result);

/// "varies from 30 ms to 45 ms: a spread of 40%, above the tolerance of 10%"
std::string describe_instability(const report::Number& number, double tolerance);

}  // namespace holdfast::checks::bench
