#pragma once
// What the parts of judge() share.

#include <string>

#include <holdfast/checks/flake/observations.hpp>

namespace holdfast::checks::flake {

/// "3 of 20 (15%; 95% interval 3.2% to 38%)"
std::string rate_in_words(int failed, int samples);
/// "run 3", "4 runs, first in run 3"
std::string runs_in_words(const RunSet& runs);
/// The holdfast command that runs the check again, with `options`.
std::string command_again(const Spec& spec, const std::string& options);
/// The `holdfast why` command for a test; with no id, for the whole run.
std::string why_command(const Spec& spec, const std::string& id);
/// Adds a note if `failing` follows the order of the runs more closely than chance allows.
void note_dependence(report::Check& result, const Observations& seen, const RunSet& failing,
                     const std::string& subject);

/// Gives each test its result and findings.
void judge_tests(report::Check& result, const Spec& spec, const Observations& seen);

struct Excuse {
  const Quarantined* entry = nullptr;  ///< null if none matches
  std::string refusal{};               ///< why it does not excuse; empty if it does
  bool holds() const { return entry != nullptr && refusal.empty(); }
};

/// For a test that failed.
Excuse excuse_for(const report::Test& test, const Spec& spec, const Observations& seen);
/// Warns of entries that are expired, idle or no longer needed.
void review_quarantine(report::Check& result, const Spec& spec, const Observations& seen);
/// YAML that would quarantine the test.
std::string entry_to_paste(const report::Test& test, Date today);

}  // namespace holdfast::checks::flake
