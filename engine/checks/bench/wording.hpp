#pragma once
// The words for what collecting and scheduling found.

#include <holdfast/checks/bench/sampler.hpp>

namespace holdfast::checks::bench {

/// Run 0 is a warm-up.
Mishap failed_run(const Spec& spec, Role role, int number, const Sample& sample);

/// Says how the suite was scheduled, or why it was not.
void describe_schedule(const Spec& spec, const Observations& seen, report::Check& result);

void raise_refused_budget(const Spec& spec, const Observations& seen, report::Check& result);

}  // namespace holdfast::checks::bench
