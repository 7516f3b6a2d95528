#pragma once

#include <holdfast/report/model.hpp>

namespace holdfast::bisect::rules {

using report::Effect;
using report::Rule;

inline constexpr Rule unexplained{"culprit-unexplained", Effect::note,
                                  "The commit that was found could not be compared with its parent."};
inline constexpr Rule culprit{"culprit", Effect::note, "The commit that brought the failure in was found."};
inline constexpr Rule range{"culprit-range", Effect::inconclusive,
                            "The search narrowed the culprit to several commits, and no further."};

inline constexpr Rule end_unusable{"end-unusable", Effect::untrusted,
                                   "The good or the bad commit could not be built or measured."};
inline constexpr Rule bad_is_good{"bad-is-good", Effect::untrusted,
                                  "The check did not fail at the commit given as bad."};
inline constexpr Rule good_is_bad{"good-is-bad", Effect::untrusted,
                                  "The failure is as old as the commit given as good."};

inline constexpr Rule skipped{"commit-skipped", Effect::note, "A commit could not be built or measured."};
inline constexpr Rule other_failures{"other-failures", Effect::note,
                                     "The bad commit also fails in ways that were not searched for."};
inline constexpr Rule uncommitted{"uncommitted-not-searched", Effect::note,
                                  "Uncommitted changes are no part of the search."};

}  // namespace holdfast::bisect::rules
