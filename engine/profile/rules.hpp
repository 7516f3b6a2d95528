#pragma once

#include "engine/report/rules.hpp"

namespace holdfast::checks::bench::profile::rules {

using report::Effect;
using report::Rule;

/// A warning, so that it is shown on the changed line.
inline constexpr const report::Rule& cause = report::rules::regression_cause;
inline constexpr Rule unexplained{
    "regression-unexplained", Effect::note,
    "A profile does not put a slowdown in any function that the change touches."};
inline constexpr Rule not_profiled{"not-profiled", Effect::note, "A slowdown could not be profiled."};
inline constexpr report::Rule no_explanation{"no-explanation", report::Effect::untrusted,
                                             "`why` could not profile the number."};
inline constexpr report::Rule slowdown_undecided{
    "slowdown-undecided", report::Effect::inconclusive,
    "The budget ended before `why` knew whether the number is slower."};

}  // namespace holdfast::checks::bench::profile::rules
