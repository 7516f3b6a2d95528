#pragma once

#include <vector>

#include <holdfast/checks/bench/observations.hpp>
#include <holdfast/checks/bench/spec.hpp>

namespace holdfast::checks::bench {

/// Puts made-up runs through the real extractor and classifier to show that this check can go red and can go
/// green, and sees that the real runs gave a number to judge.
std::vector<report::Control> run_controls(const Spec& spec, const Observations& seen);

}  // namespace holdfast::checks::bench
