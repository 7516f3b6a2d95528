#pragma once

#include "engine/report/rules.hpp"

namespace holdfast::checks::flake::rules {

using report::Effect;
using report::Rule;

inline constexpr Rule flaky{"flaky", Effect::broken, "The command did not end the same way in every run."};
inline constexpr Rule stable_fail{"stable-fail", Effect::broken,
                                  "The command failed the same way in every run."};
inline constexpr Rule flaky_test{"flaky-test", Effect::broken, "A test both passed and failed."};
inline constexpr Rule failing_test{"failing-test", Effect::broken, "A test never passed."};
inline constexpr const report::Rule& second_run = report::rules::second_run_failure;
inline constexpr Rule unaccounted{"unaccounted-failure", Effect::broken,
                                  "A run crashed, timed out, or failed in a way that no test accounts for."};

inline constexpr Rule not_started{"not-started", Effect::untrusted, "The command could not be started."};
inline constexpr Rule no_report{"no-report", Effect::untrusted, "A run wrote no test report of its own."};
inline constexpr Rule bad_report{"bad-report", Effect::untrusted,
                                 "A test report was empty, cut off, unreadable or too large."};
inline constexpr Rule incomplete_run{"incomplete-run", Effect::untrusted,
                                     "A run ended before all its planned tests."};
inline constexpr Rule nothing_ran{"nothing-ran", Effect::untrusted,
                                  "The runner ran no test, or replayed cached results."};
inline constexpr Rule too_few_tests{"too-few-tests", Effect::untrusted,
                                    "A run had fewer tests than the stated least."};
inline constexpr Rule missing_test{"missing-test", Effect::untrusted,
                                   "A test was absent from a run that passed."};

inline constexpr Rule too_few_runs{"too-few-runs", Effect::inconclusive,
                                   "There were fewer runs than were asked for."};
inline constexpr Rule new_tests_unknown{"new-tests-unknown", Effect::inconclusive,
                                        "New tests could not be given their extra runs."};
inline constexpr Rule unproven{
    "quarantine-unproven", Effect::inconclusive,
    "A quarantined test never passed, in too few runs to show that it always fails."};

inline constexpr Rule second_run_unclear{
    "second-run-unclear", Effect::warning,
    "Something failed when the suite ran twice in one process, but no test does so alone."};
inline constexpr Rule cut_short{"test-not-reached", Effect::warning,
                                "A test was absent from a run that failed."};
inline constexpr Rule hidden_retries{"hidden-retries", Effect::warning,
                                     "A test is listed more often in some runs than in others."};
inline constexpr Rule sometimes_skipped{"sometimes-skipped", Effect::warning,
                                        "A test ran in some runs, and was skipped in others."};
inline constexpr Rule tests_not_read{"tests-not-read", Effect::warning,
                                     "A known runner gave no report, so only exit statuses were judged."};
inline constexpr Rule quarantined{"quarantined", Effect::warning,
                                  "A flaky test was excused by the quarantine."};
inline constexpr Rule expired{"quarantine-expired", Effect::warning, "A quarantine entry is past its day."};
inline constexpr Rule unmatched{"quarantine-unmatched", Effect::warning,
                                "A quarantine entry matches no test."};
inline constexpr Rule releasable{"quarantine-releasable", Effect::warning,
                                 "A quarantined test has passed often enough to be released."};

inline constexpr Rule always_skipped{"always-skipped", Effect::note, "A test was skipped in every run."};
inline constexpr Rule stopped_early{"stopped-early", Effect::note,
                                    "The hunt stopped, because something had failed in every run."};
inline constexpr Rule together{"fail-together", Effect::note,
                               "Several tests failed in exactly the same runs."};
inline constexpr Rule not_independent{
    "not-independent", Effect::note,
    "Failures follow the order of the runs, so their rate is no probability."};
inline constexpr Rule one_commit{"assumed-one-commit", Effect::note,
                                 "Downloaded reports are taken to come from one commit."};

}  // namespace holdfast::checks::flake::rules
