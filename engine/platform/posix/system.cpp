#include "engine/process/system.hpp"

#include <csignal>
#include <cstring>
#include <ctime>
#include <future>

#include <sys/utsname.h>
#include <unistd.h>

#include "engine/base/text.hpp"
#include "engine/platform/posix/native.hpp"
#include "engine/platform/posix/supervise.hpp"
#include "engine/process/cpus.hpp"

namespace holdfast::process {
Outcome SystemRunner::run(const Command& command, const Sink& out, const Sink& err) {
  return run_measured(with_failing_pipelines(command), out, err);
}

Seconds SystemRunner::now() const { return std::chrono::steady_clock::now().time_since_epoch(); }

std::vector<int> SystemRunner::cpus() const { return independent_cpus(); }

void SystemRunner::concurrently(const std::vector<std::function<void()>>& tasks) {
  std::vector<std::future<void>> running;
  running.reserve(tasks.size());
  for (const auto& task : tasks) running.push_back(std::async(std::launch::async, task));
  for (auto& task : running) task.get();
}

Machine this_machine() {
  utsname system{};
  uname(&system);
  return {.platform = lower(system.sysname),
          .arch = system.machine,
          .cores = std::max(1, native::usable_cpus()),
          .holdfast = std::string(version())};
}

std::optional<std::string> environment_value(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

std::map<std::string, std::string> environment() {
  std::map<std::string, std::string> variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (const auto equals = text.find('='); equals != std::string_view::npos)
      variables.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  return variables;
}

std::optional<std::string> take_environment_value(const std::string& name) {
  char* const value = std::getenv(name.c_str());
  if (value == nullptr) return std::nullopt;
  std::string taken = value;
  // unsetenv leaves the bytes where a child can still read them, in /proc/PID/environ.
  std::memset(value, 0, taken.size());
  unsetenv(name.c_str());
  return taken;
}

std::chrono::minutes utc_offset() {
  const std::time_t now = std::time(nullptr);
  std::tm local{};
  localtime_r(&now, &local);
  return std::chrono::minutes(local.tm_gmtoff / 60);
}

std::string signal_name(int signal) {
  static const std::map<int, std::string> names{
      {SIGHUP, "HUP"},   {SIGINT, "INT"},   {SIGQUIT, "QUIT"}, {SIGILL, "ILL"},   {SIGTRAP, "TRAP"},
      {SIGABRT, "ABRT"}, {SIGBUS, "BUS"},   {SIGFPE, "FPE"},   {SIGKILL, "KILL"}, {SIGUSR1, "USR1"},
      {SIGSEGV, "SEGV"}, {SIGUSR2, "USR2"}, {SIGPIPE, "PIPE"}, {SIGALRM, "ALRM"}, {SIGTERM, "TERM"},
      {SIGCHLD, "CHLD"}, {SIGCONT, "CONT"}, {SIGSTOP, "STOP"}, {SIGTSTP, "TSTP"}, {SIGTTIN, "TTIN"},
      {SIGTTOU, "TTOU"}, {SIGURG, "URG"},   {SIGXCPU, "XCPU"}, {SIGXFSZ, "XFSZ"}, {SIGVTALRM, "VTALRM"},
      {SIGPROF, "PROF"}, {SIGSYS, "SYS"}};
  return names.contains(signal) ? names.at(signal) : "";
}

std::optional<std::filesystem::path> find_program(const std::string& name) {
  const auto found = locate({.argv = {name}});
  if (!found) return std::nullopt;
  return std::filesystem::absolute(*found);
}

}  // namespace holdfast::process
