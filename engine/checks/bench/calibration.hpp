#pragma once

#include <holdfast/checks/bench/observations.hpp>
#include <holdfast/checks/bench/spec.hpp>
#include <holdfast/checks/context.hpp>

namespace holdfast::checks::bench {

/// Compares the tree with itself. The result gives each compared number's noise, the smallest threshold that
/// the check's budget decides on this machine, and the rules to paste.
report::Check calibrate(const Spec& spec, Context& context);

}  // namespace holdfast::checks::bench
