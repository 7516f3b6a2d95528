#pragma once

#include "engine/process/runner.hpp"

namespace holdfast::process {

/// Starts the command, passes on its output, and sees it and its process group to their end.
/// `answer` is a descriptor for a probe to answer on; -1 for none.
Outcome supervise(const Command& command, const Sink& out, const Sink& err, int answer = -1);
/// The same, with the memory and instructions that the command asks for. Throws an Error if nothing here can
/// count those.
Outcome run_measured(const Command& command, const Sink& out, const Sink& err);

/// The same command, but that a failure anywhere in a pipeline of its shell() script fails it.
Command with_failing_pipelines(Command command);

int interrupt_count();
/// Readable once a signal has been caught; -1 before catch_interrupts().
int interrupt_descriptor();

}  // namespace holdfast::process
