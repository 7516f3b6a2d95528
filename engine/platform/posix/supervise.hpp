#pragma once

#include "engine/process/runner.hpp"

namespace holdfast::process {

/// Starts the command, passes on its output, and sees it and its process group to their end.
/// `answer` is a descriptor for a probe to answer on; -1 for none.
Outcome supervise(const Command& command, const Sink& out, const Sink& err, int answer = -1);
/// The same through a probe, which measures memory and, where the hardware can, instructions.
Outcome run_probed(const Command& command, const Sink& out, const Sink& err);
bool has_instruction_counter();
/// Runs the command under valgrind, discarding its output, and counts the instructions of all its processes.
/// Throws an Error if valgrind is not installed.
Outcome count_with_valgrind(const Command& command);

int interrupt_count();
/// Readable once a signal has been caught; -1 before catch_interrupts().
int interrupt_descriptor();

}  // namespace holdfast::process
