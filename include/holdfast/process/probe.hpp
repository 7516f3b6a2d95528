#pragma once
// A child's peak memory starts from the size of the process that forked it. So memory is measured by a probe:
// a fresh, small copy of holdfast that starts the command, times it and answers through a pipe. It also holds
// the hardware instruction counter, which its children inherit.

namespace holdfast::process {

/// Call first in main(). If this process was started as a probe, it does that job and exits. A program that
/// never calls it uses the `holdfast` on PATH as its probe.
void serve_probe(int argc, char** argv);

}  // namespace holdfast::process
