#pragma once

#include <holdfast/process/runner.hpp>

namespace holdfast::process {

/// Starts the command, passes on its output, and sees it and its process group to their end.
/// `answer` is a descriptor for a probe to answer on; -1 for none.
Outcome supervise(const Command& command, const Sink& out, const Sink& err, int answer = -1);

}  // namespace holdfast::process
