#pragma once
// The words for a Judgement.

#include "engine/testing/hunt/judge.hpp"

namespace holdfast::checks::flake {

report::Finding describe(const Spec& spec, const Observations& seen, const Judgement::Finding& finding);

/// "3 of 20 (15%; 95% interval 3.2% to 38%)"
std::string rate_in_words(int failed, int samples);
/// "exit 0 in 17 runs, exit 1 in 3 runs"
std::string statuses_in_words(const Observations& seen);
std::string ids_in_words(const std::vector<const JudgedTest*>& tests, std::size_t most);
/// The holdfast command that runs the check again, with `options`.
std::string command_again(const Spec& spec, const std::string& options);
/// The same for `why`. With no id, it is for the whole run.
std::string why_command(const Spec& spec, const std::string& id);
/// What gives another holdfast command the same subject: "--runner go -- ./test.sh"
std::string subject_options(const Spec& spec);
/// "is quarantined until 2027-03-01: races the timer", or why that does not count.
std::string excuse_in_words(const Excuse& excuse);
/// The entry's ticket, if that is a web address.
std::string link_of(const Quarantined* entry);
/// Adds the entry to the finding: as data, and to its detail as an invitation and a line of YAML.
/// If fewer characters of the id are `kept`, the entry covers all that goes on from there as this one does.
void offer_quarantine(report::Finding& finding, const TestTally& test, Date today, std::string_view purpose,
                      std::size_t kept = std::string::npos);
std::string first_lines(std::string_view text, std::size_t count);
inline constexpr std::string_view second_run_advice =
    "have it put back what it changes: a global, a registry, a cache or a file";

/// `facts`, and then those of any suite. Empty ones are left out.
std::vector<report::Fact> suite_facts(const Spec& spec, const Observations& seen,
                                      std::vector<report::Fact> facts);
/// The report's entry for a test.
report::Test reported_test(const TestTally& tally, int whole_runs);
const Occurrence& commonest_failure(const TestTally& test);

}  // namespace holdfast::checks::flake
