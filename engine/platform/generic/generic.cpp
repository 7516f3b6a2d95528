// Any POSIX system: no run is placed, watched, counted or relinked, and the reports say so.
#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/platform/posix/access_times.hpp"
#include "engine/platform/posix/native.hpp"
#include "engine/process/cpus.hpp"
#include "engine/process/ports.hpp"
#include "engine/process/system.hpp"
#include "engine/store/programs.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::native {

void name_this_process(const char* /*name*/) {}

void close_descriptors_from(int first) {
  for (auto descriptor = static_cast<int>(std::min(sysconf(_SC_OPEN_MAX), 4096L)); descriptor >= first;)
    close(descriptor--);
}

void move_to_cpu(int /*cpu*/, bool /*pinned*/) {}
int usable_cpus() { return static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN)); }

std::filesystem::path own_executable(const char* invoked_as) {
  return process::find_program(invoked_as != nullptr ? invoked_as : "holdfast").value_or("holdfast");
}

store::Descriptor exit_descriptor(pid_t /*child*/) { return store::Descriptor(); }
bool has_only_zombies(pid_t /*group*/) { return false; }
bool enlarge_pipe(int /*descriptor*/, int /*bytes*/) { return true; }
bool is_parents_input(const struct stat& /*input*/) { return false; }
int patience_for(const struct stat& /*input*/) { return 500; }
store::Descriptor open_instruction_counter() { return store::Descriptor(); }
std::uint64_t read_instruction_counter(const store::Descriptor& /*counter*/) { return 0; }

int open_nameless(const std::filesystem::path& /*folder*/) {
  errno = EOPNOTSUPP;
  return -1;
}

std::filesystem::path path_of(int descriptor) { return "/dev/fd/" + std::to_string(descriptor); }
Seconds file_clock_tick() { return Seconds(0.01); }

}  // namespace holdfast::native

namespace holdfast::process {

std::optional<double> cpu_quota(const std::filesystem::path& /*root*/) { return std::nullopt; }
std::vector<int> independent_cpus() { return {}; }
std::vector<std::string> pinning_words(int /*cpu*/) { return {}; }
ThreadTimes thread_times(int /*pid*/) { return {}; }

std::set<int> listening_ports(int group) {
  static const Regex port(R"((?m)^n.*:(\d{1,5})$)");
  if (group == 0) return {};
  SystemRunner runner;
  const auto listed =
      capture(runner, {.argv = {"lsof", "-anPFn", "-iTCP", "-sTCP:LISTEN", "-g", std::to_string(group)}});
  std::set<int> ports;
  for (const auto& match : port.find_all(listed.out)) ports.insert(std::stoi(std::string(match[1])));
  return ports;
}

}  // namespace holdfast::process

namespace holdfast::store {

bool load_alike(const std::filesystem::path& /*one*/, const std::filesystem::path& /*other*/) {
  return false;
}

/// ELF, and Mach-O for one processor or for several.
bool starts_native_code(std::string_view start) {
  return starts_with_any(start, "\177ELF", "\xCF\xFA\xED\xFE", "\xCA\xFE\xBA\xBE");
}

std::vector<std::string> library_lister(const std::filesystem::path& /*program*/) { return {}; }

struct ReadLog::State {
  std::filesystem::path own;
  Skips skips;
};

ReadLog::ReadLog(const std::filesystem::path& own, const std::vector<std::filesystem::path>& /*others*/,
                 Skips skips)
    : state_(new State{own, std::move(skips)}) {}
ReadLog::~ReadLog() = default;

std::set<std::string> ReadLog::during(const std::function<void()>& work) {
  return accessed_during(state_->own, state_->skips, work);
}

std::set<std::string> ReadLog::take() { return {}; }
std::string ReadLog::obstacle() const { return "only a build for Linux can watch files"; }

}  // namespace holdfast::store
