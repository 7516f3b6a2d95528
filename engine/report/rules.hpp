#pragma once
// The rules that the writers or the history tell apart. All others are in the rules.hpp of what raises them.

#include <holdfast/report/model.hpp>

namespace holdfast::report::rules {

inline constexpr Rule policy_changed{"policy-changed", Effect::warning,
                                     "What the gate demands differs from what it demanded at the base."};
inline constexpr Rule tests_dropped{"tests-dropped", Effect::warning,
                                    "The change removes tests, or switches them off."};
inline constexpr Rule policy_loosened{
    "policy-loosened", Effect::broken,
    "The change passes only by loosening, sidelining or removing what the base demands."};

inline constexpr Rule unstable_number{"unstable-number", Effect::broken,
                                      "A number does not repeat within the tolerance."};
inline constexpr Rule regression{"regression", Effect::broken,
                                 "A number is worse than at the base by more than its threshold."};
inline constexpr Rule comparison_undecided{"comparison-undecided", Effect::inconclusive,
                                           "Measuring ended before a comparison was decided."};
inline constexpr Rule not_ruled_out{
    "not-ruled-out", Effect::untrusted,
    "An undecided comparison may hide a large slowdown, or is likely to be one."};
inline constexpr Rule slowdown_accepted{"slowdown-accepted", Effect::warning,
                                        "An `accept` entry raised a number's threshold."};
inline constexpr Rule regression_cause{"regression-cause", Effect::warning,
                                       "A profile puts a slowdown in a function that the change touches."};
inline constexpr Rule second_run_failure{"second-run-failure", Effect::broken,
                                         "A test fails when it runs a second time in one process."};
inline constexpr Rule order_dependent_test{"order-dependent-test", Effect::broken,
                                           "Whether a test passes depends on which tests run before it."};
inline constexpr Rule already_failing{"already-failing", Effect::broken,
                                      "A test fails every time, and does so on the base too."};

}  // namespace holdfast::report::rules
