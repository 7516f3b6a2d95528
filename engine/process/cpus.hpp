#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <holdfast/base/time.hpp>

namespace holdfast::process {

/// How many CPUs' worth of time this process's control groups allow; none if they set no limit. `root` is the
/// top of the file system.
std::optional<double> cpu_quota(const std::filesystem::path& root = "/");

/// The CPUs that can all be kept busy without slowing each other: one of each physical core in the affinity
/// mask, and no more than the quota pays for. Empty if runs cannot be placed.
std::vector<int> independent_cpus();

/// The words that hold the command after them to one of those CPUs; none if no program here can.
std::vector<std::string> pinning_words(int cpu);

struct ThreadTimes {
  Seconds running{};
  Seconds queued{};  ///< ready to run while others had the CPU
};
/// Of a process's first thread, until it is reaped. Zero if the kernel does not count them.
ThreadTimes thread_times(int pid);

}  // namespace holdfast::process
