#pragma once

#include <holdfast/report/model.hpp>

namespace holdfast::checks::record::rules {

using report::Effect;
using report::Rule;

inline constexpr Rule exit_changed{"exit-changed", Effect::broken,
                                   "The command ends otherwise than in its record."};
inline constexpr Rule output_changed{"output-changed", Effect::broken, "The output differs from its record."};
inline constexpr Rule file_changed{"file-changed", Effect::broken,
                                   "A file differs from its record, is missing, is new, or was not written."};
inline constexpr Rule runs_disagree{"runs-disagree", Effect::broken,
                                    "Runs of one command differ among themselves."};

inline constexpr Rule missing{"record-missing", Effect::untrusted, "There is no record to compare with."};
inline constexpr Rule damaged{"record-damaged", Effect::untrusted,
                              "The record cannot be read, or was edited."};
inline constexpr Rule mismatch{"record-mismatch", Effect::untrusted,
                               "The record is of another command, folder or list of files than the check's."};
inline constexpr Rule bad_signature{"bad-signature", Effect::untrusted,
                                    "The record is unsigned, altered, or signed with another key."};
inline constexpr Rule not_run{"record-not-run", Effect::untrusted,
                              "The command could not be run to its end."};
inline constexpr Rule nothing_compared{
    "all-output-dropped", Effect::untrusted,
    "Every line of the output is dropped, so no change in it could be seen."};
inline constexpr Rule not_rebuilt{"record-not-rebuilt", Effect::untrusted,
                                  "The tree that the record was made in could not be rebuilt."};

inline constexpr Rule commit_not_what_ran{
    "commit-not-what-ran", Effect::warning,
    "The record was made in a dirty tree, and is verified without those changes."};
inline constexpr Rule normalisers_changed{
    "normalisers-changed", Effect::warning,
    "The check asks for other normalisers than its record was made with."};
inline constexpr Rule loosened{"record-loosened", Effect::warning,
                               "More was ignored than the record itself allows."};
inline constexpr Rule needs_signature{"needs-signature", Effect::warning,
                                      "The new record is not signed with the key that its check requires."};
inline constexpr Rule failure_recorded{"failure-recorded", Effect::warning,
                                       "The command that was recorded failed."};
inline constexpr Rule colour_stripped{"colour-stripped", Effect::warning,
                                      "The output was recorded without its colour codes."};

inline constexpr Rule ignored{"normalised", Effect::note,
                              "Normalisers changed the output before it was compared."};
inline constexpr Rule dirty{"recorded-dirty", Effect::note,
                            "The record was made in a dirty tree, so its commit does not describe what ran."};
inline constexpr Rule other_commit{"other-commit", Effect::note,
                                   "The record was made at another state of the source."};
inline constexpr Rule other_machine{"other-machine", Effect::note,
                                    "The record was made on another kind of machine."};
inline constexpr Rule file_not_written{"file-not-written", Effect::note,
                                       "The run did not write a recorded file; it was there before."};

}  // namespace holdfast::checks::record::rules
