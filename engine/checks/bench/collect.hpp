#pragma once

#include <holdfast/checks/bench/observations.hpp>
#include <holdfast/checks/bench/spec.hpp>
#include <holdfast/checks/context.hpp>

namespace holdfast::checks::bench {

/// Makes `runs` runs, and goes on while a verdict is open and the budget lasts. With a `regress` rule, each
/// run is one of a pair with the base, in random order, and a suite is run benchmark by benchmark. A shard
/// that does not own the check makes no runs unless it is such a suite.
Observations collect(const Spec& spec, Context& context);

}  // namespace holdfast::checks::bench
