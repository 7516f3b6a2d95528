#pragma once

#include <holdfast/checks/bench/observations.hpp>
#include <holdfast/checks/bench/spec.hpp>
#include <holdfast/checks/context.hpp>

namespace holdfast::checks::bench {

/// Makes `runs` runs, and goes on while a verdict is open and the budget lasts. With a `regress` rule, each
/// run is one of a pair with the base, in random order.
Observations collect(const Spec& spec, Context& context);

}  // namespace holdfast::checks::bench
