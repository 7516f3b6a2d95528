#pragma once
// The step raises those of flake/rules.hpp too.

#include "engine/report/rules.hpp"

namespace holdfast::checks::step::rules {

using report::Effect;
using report::Rule;

inline constexpr const report::Rule& order_dependent = report::rules::order_dependent_test;
inline constexpr const report::Rule& already_failing = report::rules::already_failing;

inline constexpr Rule protected_tests{
    "protected-tests-dropped", Effect::broken,
    "The change removes or switches off protected tests, and gives no reason."};
inline constexpr Rule protection_unknown{"protection-unknown", Effect::untrusted,
                                         "Tests are protected, but the base could not show which it has."};

inline constexpr Rule unexplained{
    "flake-unexplained", Effect::inconclusive,
    "A test both failed and passed, and the base did not show whether it did so before."};
inline constexpr Rule unfinished{"suite-unfinished", Effect::inconclusive,
                                 "An excused failure may hide a test that did not run, or a later step."};
inline constexpr Rule too_few_repeats{"too-few-repeats", Effect::inconclusive,
                                      "The budget ended before new and edited tests had all their runs."};

inline constexpr Rule known_flake{"known-flake", Effect::warning,
                                  "A flaky test fails in the same way on the base, or in the history."};
inline constexpr Rule failed_later{"failed-later", Effect::warning,
                                   "A test passed in the suite's first run, and failed in a later one."};
inline constexpr Rule base_unusable{"base-unusable", Effect::warning,
                                    "The tests could not be run on the base."};
inline constexpr Rule change_unknown{"change-unknown", Effect::warning,
                                     "With no base, new and edited tests were not looked for."};

inline constexpr Rule untraced{
    "test-not-traced", Effect::note,
    "The change declares a test that the runner did not report, so it was not repeated."};

}  // namespace holdfast::checks::step::rules
