#pragma once
// The words for a Judgement.

#include "engine/testing/step/judge.hpp"

namespace holdfast::checks::step {

/// `tally` is that of the finding's test, if it is about one.
report::Finding describe(const Spec& spec, const Observations& seen, const Judgement::Finding& finding,
                         const flake::TestTally* tally);
/// The holdfast command that runs the step again.
std::string command_again(const Spec& spec);

}  // namespace holdfast::checks::step
