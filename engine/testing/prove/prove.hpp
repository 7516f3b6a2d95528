#pragma once
// The claims about tests.

#include "engine/checks/claim.hpp"
#include <holdfast/checks/flake/spec.hpp>

namespace holdfast::checks::flake {

/// The change's tests pass on head, and fail on the base's code.
report::CheckResult prove_fix(const Spec& spec, std::string_view kind, Context& context, const Claim& claim);
/// One test fails at some rate on the base, and so much less on head that chance is ruled out.
report::CheckResult prove_stable(const Spec& spec, std::string_view kind, Context& context,
                                 const Claim& claim);

}  // namespace holdfast::checks::flake
