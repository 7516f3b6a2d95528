#pragma once

#include <optional>

#include "engine/process/runner.hpp"

namespace holdfast::process {

/// For a command that runs a shell() script with a pipeline: the same, but that a failure anywhere in the
/// pipeline fails it. None for any other command.
std::optional<Command> with_failing_pipelines(const Command& command);

}  // namespace holdfast::process
