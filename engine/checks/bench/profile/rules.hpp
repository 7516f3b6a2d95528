#pragma once

#include <holdfast/report/model.hpp>

namespace holdfast::checks::bench::profile::rules {

using report::Effect;
using report::Rule;

/// A warning, so that it is shown on the changed line.
inline constexpr Rule cause{"regression-cause", Effect::warning,
                            "A profile puts a slowdown in a function that the change touches."};
inline constexpr Rule unexplained{
    "regression-unexplained", Effect::note,
    "A profile does not put a slowdown in any function that the change touches."};
inline constexpr Rule not_profiled{"not-profiled", Effect::note, "A slowdown could not be profiled."};

}  // namespace holdfast::checks::bench::profile::rules
