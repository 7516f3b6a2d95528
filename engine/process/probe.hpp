#pragma once
// A child's peak memory starts from the size of the process that forked it. So memory is measured by a probe:
// a fresh, small copy of holdfast that starts the subject, times it and answers through a pipe. It also holds
// the hardware instruction counter, which its children inherit.

#include <holdfast/process/runner.hpp>

namespace holdfast::process {

/// Call first in main(). If this process was started as a probe, it does that job and exits. A program that
/// never calls it uses the `holdfast` on PATH as its probe.
void serve_probe(int argc, char** argv);

bool has_instruction_counter();
Outcome run_probed(const Command& command, const Sink& out, const Sink& err);

}  // namespace holdfast::process
