#pragma once
// The words for a Judgement.

#include "engine/checks/flake/judge.hpp"

namespace holdfast::checks::flake {

report::Finding describe(const Spec& spec, const Observations& seen, const Judgement& judged,
                         const Judgement::Finding& finding);

/// "3 of 20 (15%; 95% interval 3.2% to 38%)"
std::string rate_in_words(int failed, int samples);
/// "exit 0 in 17 runs, exit 1 in 3 runs"
std::string statuses_in_words(const Observations& seen);
std::string ids_in_words(const std::vector<const JudgedTest*>& tests, std::size_t most);
/// The holdfast command that runs the check again, with `options`.
std::string command_again(const Spec& spec, const std::string& options);
const Occurrence& commonest_failure(const TestTally& test);

}  // namespace holdfast::checks::flake
