#pragma once
// Tests that pass once in a process and fail the second time, which no number of fresh processes shows.

#include <set>
#include <string>

#include "engine/testing/run/tally.hpp"

namespace holdfast::checks::flake {

using SecondRuns = std::set<std::string>;

/// Runs the suite twice in one process, and then any test that fails only there by itself. Returns the ids of
/// those that this confirms, whose failures it adds to `tally`. Runs are numbered from `first_number`.
SecondRuns try_second_runs(const TestCommand& command, Tally& tally, int first_number, std::uint64_t seed);

}  // namespace holdfast::checks::flake
