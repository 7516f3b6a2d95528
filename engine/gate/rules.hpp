#pragma once

#include <array>

#include "engine/report/rules.hpp"

namespace holdfast::gate::rules {

using report::Effect;
using report::Rule;

inline constexpr Rule setup_failed{"setup-failed", Effect::untrusted,
                                   "The check's setup failed, so nothing was measured."};
inline constexpr Rule server_failed{"server-failed", Effect::untrusted,
                                    "A side's server did not get ready, or ended while the check ran."};
inline constexpr Rule change_missing{"change-not-checked-out", Effect::untrusted,
                                     "The job is about a pull request, but has checked out something else."};
inline constexpr Rule sides_unwatched{"sides-unwatched", Effect::warning,
                                      "The system would not show which files each side opened."};
inline constexpr Rule dependencies_changed{"dependencies-changed", Effect::note,
                                           "The change adds, removes or moves a dependency."};
inline constexpr Rule nested{"check-nested", Effect::note,
                             "The check was started by its own command, and is judged there."};
inline constexpr Rule check_error{"check-error", Effect::untrusted,
                                  "An error stopped the check before it had a result."};
inline constexpr Rule interrupted{"interrupted", Effect::untrusted,
                                  "holdfast was interrupted before the check had a result."};
inline constexpr Rule policy_changed = report::rules::policy_changed;
inline constexpr Rule policy_loosened = report::rules::policy_loosened;
inline constexpr Rule paths_unmatched{
    "paths-unmatched", Effect::warning,
    "A pattern in `paths` matches no file, so the check ran whatever had changed."};
inline constexpr Rule marker_in_code{
    "marker-in-code", Effect::warning,
    "A marker in a code block names this check, but is taken for an example."};
inline constexpr Rule history_unavailable{
    "history-unavailable", Effect::warning,
    "The history is missing, unreachable or unreadable, so it was not used."};
inline constexpr Rule history_damaged{"history-damaged", Effect::warning,
                                      "An entry of the history is damaged, or of a newer format."};
inline constexpr Rule policy_from{"policy-from", Effect::note,
                                  "Another revision's configuration judged this tree."};
inline constexpr Rule base_unknown{"base-unknown", Effect::note,
                                   "The base could not be read, so nothing was compared with it."};
inline constexpr Rule shards_unsound{"shards-unsound", Effect::untrusted,
                                     "The reports are not the complete shards of one run."};

/// What the gate adds to a check's own findings. They are the same in every shard.
inline constexpr std::array added_by_gate{
    policy_changed,      paths_unmatched, marker_in_code,  policy_from,          base_unknown,
    history_unavailable, history_damaged, sides_unwatched, dependencies_changed, policy_loosened};

}  // namespace holdfast::gate::rules
