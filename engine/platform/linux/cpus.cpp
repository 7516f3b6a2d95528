#include "engine/process/cpus.hpp"

#include <algorithm>
#include <fstream>
#include <set>
#include <sstream>

#include <fmt/format.h>
#include <sched.h>

#include "engine/process/system.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::process {
namespace {

/// Empty if this kernel has no such file.
std::string kernel_file(const std::filesystem::path& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

/// Version 2 writes "max" for no limit, and version 1 writes -1.
std::optional<double> quota_in(const std::filesystem::path& group) {
  std::istringstream text(kernel_file(group / "cpu.max") + kernel_file(group / "cpu.cfs_quota_us") +
                          kernel_file(group / "cpu.cfs_period_us"));
  double quota = 0;
  double period = 0;
  if (text >> quota >> period && quota > 0 && period > 0) return quota / period;
  return std::nullopt;
}

}  // namespace

std::optional<double> cpu_quota(const std::filesystem::path& root) {
  static const Regex membership(R"((?m)^\d+:((?:\w+,)*cpu(?:,\w+)*|):/(.*)$)");
  const std::string groups = kernel_file(root / "proc/self/cgroup");
  std::optional<double> least;
  for (const auto& match : membership.find_all(groups)) {
    const auto mount = root / "sys/fs/cgroup" / (match[1].empty() ? "" : "cpu");
    // Every ancestor's limit applies, and a container sees its own group as the top one.
    for (std::filesystem::path group = match[2];; group = group.parent_path()) {
      if (const auto quota = quota_in(mount / group)) least = std::min(*quota, least.value_or(*quota));
      if (!group.has_relative_path()) break;
    }
  }
  return least;
}

std::vector<int> independent_cpus() {
  cpu_set_t allowed{};
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return {};
  std::vector<int> cpus;
  std::set<std::string> cores;
  // From where the kernel has put this process, so that containers on one host do not all take the first
  // CPUs.
  const auto first = static_cast<std::size_t>(std::max(sched_getcpu(), 0));
  for (std::size_t step = 0; step < CPU_SETSIZE; ++step) {
    const std::size_t cpu = (first + step) % CPU_SETSIZE;
    if (!CPU_ISSET(cpu, &allowed)) continue;
    const auto core =
        kernel_file(fmt::format("/sys/devices/system/cpu/cpu{}/topology/thread_siblings_list", cpu));
    if (core.empty() || cores.insert(core).second) cpus.push_back(static_cast<int>(cpu));
  }
  if (const auto quota = cpu_quota())
    cpus.resize(std::min(cpus.size(), static_cast<std::size_t>(std::max(*quota, 1.0))));
  return cpus;
}

std::vector<std::string> pinning_words(int cpu) {
  if (!find_program("taskset")) return {};
  return {"taskset", "-c", std::to_string(cpu)};
}

ThreadTimes thread_times(int pid) {
  std::istringstream text(kernel_file(fmt::format("/proc/{}/schedstat", pid)));
  double running = 0;
  double queued = 0;
  text >> running >> queued;
  return {Seconds(running / 1e9), Seconds(queued / 1e9)};
}

}  // namespace holdfast::process
