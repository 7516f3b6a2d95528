#pragma once

#include <optional>

#include <holdfast/checks/flake/observations.hpp>
#include <holdfast/why/lab.hpp>

namespace holdfast::why {

/// The test that the question names or, if it names none, the flakiest that some runs of the suite show.
/// None if the whole run has to be the subject.
std::optional<checks::flake::TestTally> choose_target(Lab& lab, const checks::flake::Spec& spec,
                                                      const Question& question);

}  // namespace holdfast::why
