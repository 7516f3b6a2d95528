#pragma once

#include <holdfast/checks/bench/spec.hpp>
#include <holdfast/checks/context.hpp>

namespace holdfast::checks::bench {

/// Measures the quoted numbers, and rewrites the digits of those that repeat.
report::Check update_quotes(const Spec& spec, Context& context);

}  // namespace holdfast::checks::bench
