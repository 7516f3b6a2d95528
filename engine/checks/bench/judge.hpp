#pragma once

#include <holdfast/checks/bench/observations.hpp>
#include <holdfast/checks/bench/spec.hpp>

namespace holdfast::checks::bench {

/// Whether more runs could change no verdict. Ask once there are `runs` runs.
bool settled(const Spec& spec, const Observations& seen);

/// The summary of a check whose numbers tell how it went. None if a finding tells it better.
std::optional<std::string> summarise_numbers(const report::Check& result);

/// The verdict, taking it that there will be no more runs.
report::Check judge(const Spec& spec, const Observations& seen);

}  // namespace holdfast::checks::bench
