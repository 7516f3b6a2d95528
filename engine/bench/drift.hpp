#pragma once
// `drift` is a second comparison, whose other side is the commit that `since` names.

#include "engine/checks/context.hpp"
#include <holdfast/checks/bench/spec.hpp>

namespace holdfast::checks::bench {

bool has_drift(const Spec& spec);

/// Compares, and adds the outcome to the result of the check's other rules, if it has any.
report::CheckResult with_drift(const Spec& spec, const Context& context,
                               std::optional<report::CheckResult> others);

}  // namespace holdfast::checks::bench
