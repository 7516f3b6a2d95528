#pragma once
// The guards on sharing: which pairs of a benchmark may stand for how it runs alone.

#include <holdfast/checks/bench/targets.hpp>

namespace holdfast::checks::bench {

/// Gives each compared target the sharpest placement that its benchmark's evidence allows, and fills its
/// contest with the pairs that count under it.
void choose_pairs(const Spec& spec, const Observations& seen, std::vector<Target>& targets);

/// Whether most runs alone, on each side, spent all of the target's time on a CPU.
bool cpu_time_stands_for(const Observations& seen, const Target& target);

/// The series' values but for those of pairs run together, which say nothing of how long it takes, and those
/// that other benchmarks distorted.
std::vector<double> values_apart(const Observations& seen, const Series& series);

}  // namespace holdfast::checks::bench
