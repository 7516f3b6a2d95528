#pragma once

#include <holdfast/report/model.hpp>

namespace holdfast::checks::flake::why::rules {

using report::Effect;
using report::Rule;

inline constexpr Rule cause{"cause-found", Effect::note, "A condition changes how often the test fails."};
inline constexpr Rule culprit{"order-culprit", Effect::note,
                              "Other tests decide the outcome by running first."};
inline constexpr Rule other_failure{"other-failure", Effect::warning,
                                    "The test also fails in another way, which the cause does not explain."};
inline constexpr Rule lost{"runs-lost", Effect::warning, "Some runs gave no result for the test."};
inline constexpr Rule mostly_lost{"most-runs-lost", Effect::untrusted,
                                  "Most runs gave no result for the test, and the others show no cause."};
inline constexpr Rule likely{
    "cause-likely", Effect::inconclusive,
    "A condition seems to change how often the test fails, but the budget ended before that was shown."};
inline constexpr Rule unknown{"cause-unknown", Effect::inconclusive,
                              "No condition was shown to change how often the test fails."};

}  // namespace holdfast::checks::flake::why::rules
