#pragma once

#include "engine/report/rules.hpp"

namespace holdfast::checks::bench::rules {

using report::Effect;
using report::Rule;

inline constexpr const report::Rule& unstable_number = report::rules::unstable_number;
inline constexpr Rule shape_changed{"shape-changed", Effect::broken,
                                    "The output differs between runs in more than its numbers."};
inline constexpr Rule spread_exceeded{"spread-exceeded", Effect::broken,
                                      "A number varies more than its rule allows."};
inline constexpr Rule limit_exceeded{"limit-exceeded", Effect::broken,
                                     "A number's median is beyond its limit."};
inline constexpr Rule stale_quote{"stale-quote", Effect::broken,
                                  "A number quoted in a doc is not what is measured."};
inline constexpr const report::Rule& regression = report::rules::regression;

inline constexpr Rule drift{"drift", Effect::broken,
                            "A number is worse than at `since` by more than its `drift` allows."};

inline constexpr const report::Rule& undecided = report::rules::comparison_undecided;
inline constexpr Rule base_unmeasured{
    "base-unmeasured", Effect::inconclusive,
    "The base has the benchmark but skipped it or failed, so it was not compared."};
inline constexpr Rule number_unpaired{
    "number-unpaired", Effect::inconclusive,
    "Head has a number that the base lacks, and it may be one of the base's under another name."};
inline constexpr Rule quote_unstable{"quote-unstable", Effect::inconclusive,
                                     "A quoted number varies too much to say whether the doc is right."};

inline constexpr Rule row_unread{
    "row-unread", Effect::untrusted,
    "A line looks like a result but could not be read, and a rule may be about it."};
inline constexpr Rule decimal_mark_unknown{
    "decimal-mark-unknown", Effect::untrusted,
    "A number's comma may mark decimals or thousands, and the output has signs of the first."};
inline constexpr const report::Rule& not_ruled_out = report::rules::not_ruled_out;
inline constexpr Rule shard_missing{"benchmarks-missing", Effect::untrusted,
                                    "The shards did not measure each of the suite's benchmarks once."};
inline constexpr Rule control_failed{"control-failed", Effect::untrusted,
                                     "A control failed, so the verdict would mean nothing."};
inline constexpr Rule benchmark_failed{"benchmark-failed", Effect::untrusted,
                                       "A benchmark run failed, or reported an error."};
inline constexpr Rule no_such_number{"no-such-number", Effect::untrusted, "A rule matches no number."};
inline constexpr Rule unit_mismatch{"unit-mismatch", Effect::untrusted,
                                    "A rule's unit does not fit its number."};
inline constexpr Rule direction_unknown{"direction-unknown", Effect::untrusted,
                                        "It is not known whether higher or lower is better."};
inline constexpr Rule base_unusable{"base-unusable", Effect::untrusted,
                                    "There is no base, or it could not be built or run."};
inline constexpr Rule since_unusable{"since-unusable", Effect::untrusted,
                                     "`since` names no commit, or one that could not be built."};
inline constexpr Rule requests_failed{"requests-failed", Effect::untrusted,
                                      "A load tool reports failed requests, and no rule judges them."};
inline constexpr Rule nothing_compared{"nothing-compared", Effect::untrusted,
                                       "No number is in both base and head."};
inline constexpr Rule budget_too_small{"budget-too-small", Effect::untrusted,
                                       "So few pairs could never show a regression."};
inline constexpr Rule too_coarse{"too-coarse", Effect::untrusted,
                                 "A number is printed or held in steps that are too large for its rule."};

inline constexpr Rule nonzero_exit{"nonzero-exit", Effect::warning,
                                   "The command failed, so its numbers may not mean much."};
inline constexpr Rule row_passed_over{"row-passed-over", Effect::warning,
                                      "A line looks like a result but could not be read. No rule needs it."};
inline constexpr Rule read_as_text{"read-as-text", Effect::warning,
                                   "The output holds JSON that is not valid, which was read as plain text."};
inline constexpr Rule commas_assumed{
    "commas-assumed", Effect::warning,
    "A number's commas were taken to part its thousands, though nothing shows that."};
inline constexpr Rule label_repeated{"label-repeated", Effect::warning,
                                     "A rule judges only the first of several numbers with its label."};
inline constexpr Rule number_renamed{"number-renamed", Effect::warning,
                                     "A new number was compared with one that only the base has."};
inline constexpr Rule number_removed{"number-removed", Effect::warning,
                                     "The base has a number that head lacks."};
inline constexpr const report::Rule& accepted = report::rules::slowdown_accepted;
inline constexpr Rule waits_unseen{
    "waits-unseen", Effect::warning,
    "`pairing: together` judges by CPU time, which is not all of this number."};

inline constexpr Rule run_whole{"run-whole", Effect::note,
                                "A suite could not be run benchmark by benchmark."};
inline constexpr Rule pair_discarded{
    "pair-discarded", Effect::note,
    "A benchmark failed on a shared CPU or in another layout, and was judged without."};
inline constexpr Rule paired_in_turn{"paired-in-turn", Effect::note,
                                     "`pairing: together` could not be followed."};
inline constexpr Rule ended_early{"ended-early", Effect::note,
                                  "--fail-fast ended the check at its first regression."};
inline constexpr Rule calibrated{"calibrated", Effect::note,
                                 "The tightest rules that a check's budget decides."};
inline constexpr Rule number_added{"number-added", Effect::note,
                                   "Head has a number that the base lacks, so it was not compared."};
inline constexpr Rule accept_unused{"accept-unused", Effect::note,
                                    "An `accept` entry has lapsed, or matches no compared number."};
inline constexpr Rule background_process{"background-process", Effect::note,
                                         "A run left a process behind that held its output open."};
inline constexpr Rule quote_updated{"quote-updated", Effect::note, "A quoted number was rewritten."};

}  // namespace holdfast::checks::bench::rules
