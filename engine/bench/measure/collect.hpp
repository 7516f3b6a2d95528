#pragma once

#include <optional>
#include <string>

#include "engine/bench/measure/sampler.hpp"
#include "engine/checks/context.hpp"
#include <holdfast/checks/bench/spec.hpp>

namespace holdfast::checks::bench {

/// Makes `runs` runs, and goes on while a verdict is open and the budget lasts. With a `regress` rule, each
/// run is one of a pair with the base, in random order, and a suite is run benchmark by benchmark. A shard
/// that does not own the check makes no runs unless it is such a suite.
Observations collect(const Spec& spec, Context& context);

/// Runs a suite benchmark by benchmark. `samplers` is head's and the base's, and `seen` has no runs yet. If
/// the suite turns out not to work apart, this says why, and leaves `seen` of no use.
std::optional<RanWhole> run_apart(const Spec& spec, Context& context, const std::vector<Sampler>& samplers,
                                  TwoSides* sides, Observations& seen);

// `sides` is null where two commands are compared in one tree, or nothing is.
/// Does `work`, which may be done twice, and runs only the side with this Role.
void watched(TwoSides* sides, std::size_t side, const std::function<void()>& work);
/// Whether programs that are identical on both sides go untimed.
bool may_skip(const Spec& spec, const Context& context, const TwoSides* sides);
/// Ends the watching. If it showed an overlap, this makes that the collection_error and returns false.
bool confirm_apart(TwoSides* sides, Observations& seen);

}  // namespace holdfast::checks::bench
