#pragma once

#include <holdfast/checks/bench/sampler.hpp>

namespace holdfast::checks::bench {

/// Runs a suite benchmark by benchmark. `samplers` is head's and the base's, and `seen` has no runs yet. If
/// the suite turns out not to work apart, this says why, and leaves `seen` of no use.
std::optional<RanWhole> run_apart(const Spec& spec, Context& context, const std::vector<Sampler>& samplers,
                                  Observations& seen);

}  // namespace holdfast::checks::bench
