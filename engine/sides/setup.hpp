#pragma once

#include "engine/checks/context.hpp"

namespace holdfast::sides {

/// Runs the check's `setup`, and gives the process group that it left running, or 0. A failure's first line
/// is its cause; any further lines are the end of its log.
Result<int> run_setup(process::Runner& runner, checks::Progress& progress, const checks::CheckConfig& common,
                      const checks::Tree& tree);

/// A command other than `run`, with the check's folder and environment.
process::Command step_command(checks::CheckConfig common, const std::vector<std::string>& argv,
                              const checks::Tree& tree, std::optional<Seconds> timeout);
/// What a tool prints when it is run as the check's commands are; none if it fails.
std::optional<std::string> ask_tool(process::Runner& runner, const checks::CheckConfig& common,
                                    const checks::Tree& tree, const std::vector<std::string>& argv);
/// Appends to a log of which only the cause and the end will be shown.
process::Sink keeping_end(std::string& log);
/// " at COMMIT" for a checkout.
std::string where(const checks::Tree& tree);

}  // namespace holdfast::sides
