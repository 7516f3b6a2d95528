#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "engine/checks/flake/test_command.hpp"

namespace holdfast::checks::step {

/// Whether a change to this file may change what the project has installed.
bool lists_dependencies(const std::string& path);

/// The base, ready for its tests to run, within `time`. A failure's first line says why its runs would not
/// tell about the base, and how to put that right.
Result<Tree> prepare_base(const flake::Spec& spec, Context& context, const flake::TestCommand& head,
                          const std::vector<ChangedFile>& changes, Seconds time);

/// The same, for what only a run on the base shows; empty if that run counts.
std::string flaw_in_base_run(const flake::Spec& spec, const flake::Run& run);
/// The same, for a run of the base's whole suite that gave no results.
std::string no_results_on_base(const flake::Spec& spec, const flake::Run& run);

}  // namespace holdfast::checks::step
