#pragma once

#include <sys/resource.h>
#include <sys/types.h>

#include "engine/platform/posix/cleanup.hpp"
#include "engine/process/runner.hpp"
#include <holdfast/base/result.hpp>

namespace holdfast::process {

/// The descriptor on which a probe answers.
inline constexpr int answer_descriptor = 3;

struct Wiring {
  int out = -1;
  int err = -1;
  int answer = -1;  ///< becomes `answer_descriptor`; -1 for none
};

/// Starts the command as the leader of a new process group. The caller reaps it.
Result<pid_t> launch(const Command& command, const Wiring& wiring, const CleanupEntry& cleanup);

/// "NAME: reason", for an errno from exec.
std::string exec_failure(const std::string& name, int error);

/// The ending, code and CPU time that wait4 gave.
Outcome outcome_of(int status, const rusage& usage);

}  // namespace holdfast::process
