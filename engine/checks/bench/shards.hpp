#pragma once
// A suite's benchmarks are dealt to the shards. Each judges its own, within the error budget of the whole
// check.

#include <holdfast/checks/bench/observations.hpp>
#include <holdfast/checks/bench/spec.hpp>

namespace holdfast::checks::bench {

/// For report::Check::observations: the numbers that the shards must judge between them.
std::string numbers_to_judge(const Spec& spec, const Observations& seen);

}  // namespace holdfast::checks::bench
