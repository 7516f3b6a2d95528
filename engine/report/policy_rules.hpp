#pragma once
// What a change does to its own gate. The gate and the kinds raise these, and the writers put them first.

#include <holdfast/report/model.hpp>

namespace holdfast::report::policy_rules {

inline constexpr Rule changed{"policy-changed", Effect::warning,
                              "What the gate demands differs from what it demanded at the base."};
inline constexpr Rule tests_dropped{"tests-dropped", Effect::warning,
                                    "The change removes tests, or switches them off."};
inline constexpr Rule loosened{
    "policy-loosened", Effect::broken,
    "The change passes only by loosening, sidelining or removing what the base demands."};

}  // namespace holdfast::report::policy_rules
