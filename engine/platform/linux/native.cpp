#include "engine/platform/posix/native.hpp"

#include <algorithm>
#include <ctime>
#include <fstream>
#include <iterator>

#include <fmt/format.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

namespace holdfast::native {
namespace {

bool has_open(const struct stat& input, pid_t process, int descriptor) {
  struct stat other {};
  return stat(fmt::format("/proc/{}/fd/{}", process, descriptor).c_str(), &other) == 0 &&
         other.st_dev == input.st_dev && other.st_ino == input.st_ino;
}

}  // namespace

void name_this_process(const char* name) { prctl(PR_SET_NAME, name); }
void close_descriptors_from(int first) { closefrom(first); }

/// Narrowing the mask moves the caller at once, and widening it again leaves it there until another CPU is
/// better.
void move_to_cpu(int cpu, bool pinned) {
  cpu_set_t inherited{};
  cpu_set_t only{};
  CPU_SET(static_cast<std::size_t>(cpu), &only);
  sched_getaffinity(0, sizeof inherited, &inherited);
  sched_setaffinity(0, sizeof only, &only);
  if (!pinned) sched_setaffinity(0, sizeof inherited, &inherited);
}

int usable_cpus() {
  cpu_set_t usable{};
  sched_getaffinity(0, sizeof usable, &usable);
  return CPU_COUNT(&usable);
}

std::filesystem::path own_executable(const char* /*invoked_as*/) { return "/proc/self/exe"; }

/// Kernels before 5.3, and some sandboxes, have none.
store::Descriptor exit_descriptor(pid_t child) {
  return store::Descriptor(static_cast<int>(syscall(SYS_pidfd_open, child, 0)));
}

bool enlarge_pipe(int descriptor, int bytes) { return fcntl(descriptor, F_SETPIPE_SZ, bytes) > 0; }
bool is_parents_input(const struct stat& input) { return has_open(input, getppid(), STDIN_FILENO); }

/// A sibling is waited for, but a pipe that some service merely holds open may stay silent for ever.
int patience_for(const struct stat& input) {
  std::ifstream children(fmt::format("/proc/{0}/task/{0}/children", getppid()));
  const auto feeds_it = [&](pid_t sibling) { return has_open(input, sibling, STDOUT_FILENO); };
  return std::any_of(std::istream_iterator<pid_t>(children), {}, feeds_it) ? -1 : 0;
}

store::Descriptor open_instruction_counter() {
  perf_event_attr event{};
  event.size = sizeof event;
  event.type = PERF_TYPE_HARDWARE;
  event.config = PERF_COUNT_HW_INSTRUCTIONS;
  event.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
  event.disabled = event.inherit = event.enable_on_exec = event.exclude_kernel = event.exclude_hv = 1;
  return store::Descriptor(
      static_cast<int>(syscall(SYS_perf_event_open, &event, 0, -1, -1, PERF_FLAG_FD_CLOEXEC)));
}

std::uint64_t read_instruction_counter(const store::Descriptor& counter) {
  struct {
    std::uint64_t count, enabled, running;
  } reading{};
  // A counter that had to share the hardware missed some instructions.
  const bool whole =
      read(counter.get(), &reading, sizeof reading) == sizeof reading && reading.running == reading.enabled;
  return whole ? reading.count : 0;
}

int open_nameless(const std::filesystem::path& folder) {
  return open(folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0666);
}

std::filesystem::path path_of(int descriptor) { return fmt::format("/proc/self/fd/{}", descriptor); }

Seconds file_clock_tick() {
  timespec tick{};
  clock_getres(CLOCK_REALTIME_COARSE, &tick);
  return std::chrono::nanoseconds(tick.tv_nsec);
}

}  // namespace holdfast::native
