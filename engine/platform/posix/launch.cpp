#include "engine/platform/posix/launch.hpp"

#include <sys/stat.h>
#include <sys/wait.h>

// Boost.Process uses these two without including them.
#include <algorithm>
#include <utility>

// Without this the vfork executor is declared but never defined.
#define BOOST_POSIX_HAS_VFORK 1
#if __has_include(<boost/process/v1/child.hpp>)
#define BOOST_PROCESS_VERSION 1
#include <boost/process/v1/child.hpp>
#include <boost/process/v1/error.hpp>
#include <boost/process/v1/extend.hpp>
#include <boost/process/v1/posix.hpp>
namespace bp = boost::process::v1;
#else
#include <boost/process/child.hpp>
#include <boost/process/error.hpp>
#include <boost/process/extend.hpp>
#include <boost/process/posix.hpp>
namespace bp = boost::process;
#endif

#include <cstdlib>
#include <cstring>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/platform/posix/native.hpp"
#include "engine/process/system.hpp"

namespace holdfast::process {
namespace {

/// The arrays that execve takes, pointing into the command and the inherited environment.
struct ExecArrays {
  explicit ExecArrays(const Command& command) {
    for (const auto& word : command.argv) argv.push_back(const_cast<char*>(word.c_str()));
    argv.push_back(nullptr);
    for (const auto& [name, value] : command.env) added.emplace_back(name).append("=").append(value);
    for (char** entry = environ; *entry != nullptr; ++entry) {
      const std::string name(*entry, std::strcspn(*entry, "="));
      if (!command.env.contains(name) && std::ranges::count(command.unset, name) == 0) env.push_back(*entry);
    }
    for (auto& entry : added) env.push_back(entry.data());
    env.push_back(nullptr);
  }

  std::vector<std::string> added;
  std::vector<char*> argv;
  std::vector<char*> env;
};

bool is_executable_file(const std::string& path) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) && access(path.c_str(), X_OK) == 0;
}

/// A file, unlike a pipe, takes input of any size without anyone feeding it.
store::Descriptor file_holding(std::string_view input) {
  std::string name = scratch_folder() / "input-XXXXXX";
  store::Descriptor file(mkostemp(name.data(), O_CLOEXEC));
  unlink(name.c_str());
  if (!file || pwrite(file.get(), input.data(), input.size(), 0) != std::ssize(input))
    throw Error(fmt::format("cannot hold a command's input: {}", std::strerror(errno)));
  return file;
}

/// What a child that cannot start writes to a pipe. Memory would not do, since macOS's vfork is a fork.
struct StartError {
  int number = 0;
  bool is_of_folder = false;
};

[[noreturn]] void give_up(int pipe, StartError error) {
  [[maybe_unused]] const auto written = write(pipe, &error, sizeof error);
  _exit(EXIT_FAILURE);
}

/// Runs between vfork and exec, so it may only make system calls.
void enter_child(const Command& command, const Wiring& wiring, int input) {
  setpgid(0, 0);
  if (command.cpu) native::move_to_cpu(*command.cpu, command.pinned);
  dup2(input, STDIN_FILENO);
  dup2(wiring.out, STDOUT_FILENO);
  dup2(command.joins_streams ? wiring.out : wiring.err, STDERR_FILENO);
  if (wiring.answer >= 0) {
    dup2(wiring.answer, answer_descriptor);
    fcntl(answer_descriptor, F_SETFD, 0);
  }
}

}  // namespace

Result<std::string> locate(const Command& command) {
  if (command.argv.empty() || command.argv[0].empty()) return Failure{"the command is empty"};
  const std::string& name = command.argv[0];
  if (contains(name, "/")) return name;
  const auto own_path = command.env.find("PATH");
  const std::string search =
      own_path != command.env.end() ? own_path->second : environment_value("PATH").value_or("/usr/bin:/bin");
  // Plain strings, since this is done for every run, and a path object is parsed whenever it is made.
  std::string candidate;
  for (const auto folder : split(search, ':')) {
    candidate.assign(folder.empty() ? "." : folder).append(folder.ends_with('/') ? "" : "/").append(name);
    if (folder.starts_with('/') ? is_executable_file(candidate) : is_executable_file(command.cwd / candidate))
      return candidate;
  }
  const char* hint = is_executable_file(command.cwd / name)
                         ? " (for the one in this folder, start it with ./)"
                     : contains(name, " ") ? " (it is one word of an argv: no shell splits it)"
                                           : "";
  return Failure{fmt::format("{}: not found on PATH{}", name, hint)};
}

std::string exec_failure(const std::string& name, int error) {
  return fmt::format("{}: {}{}", name, std::strerror(error),
                     error == ENOEXEC ? " (a script needs a #! line)" : "");
}

Result<pid_t> launch(const Command& command, const Wiring& wiring, const CleanupEntry& cleanup) {
  const auto executable = locate(command);
  if (!executable) return Failure{executable.error()};
  static const store::Descriptor null_input(open("/dev/null", O_RDONLY | O_CLOEXEC));
  const auto input = command.input.empty() ? store::Descriptor() : file_holding(command.input);
  ExecArrays arrays(command);
  store::Pipe errors;

  std::shared_lock starting(store::inheritance_mutex);
  bp::child child(bp::posix::use_vfork, bp::ignore_error, bp::extend::on_setup([&](auto& executor) {
                    executor.exe = executable->c_str();
                    executor.cmd_line = arrays.argv.data();
                    executor.env = arrays.env.data();
                  }),
                  bp::extend::on_exec_setup([&](auto&) {
                    enter_child(command, wiring, (input ? input : null_input).get());
                    if (!command.cwd.empty() && chdir(command.cwd.c_str()) != 0)
                      give_up(errors.writer.get(), {errno, true});
                    cleanup.watch(getpid());
                  }),
                  bp::extend::on_exec_error([&](auto&, const std::error_code& error) {
                    give_up(errors.writer.get(), {error.value()});
                  }));
  starting.unlock();
  // Boost would reap it with waitpid, which loses its resource use.
  child.detach();

  if (child.id() <= 0) return Failure{exec_failure(command.argv[0], errno)};
  errors.writer.close();
  StartError error;
  while (read(errors.reader.get(), &error, sizeof error) < 0 && errno == EINTR) {
  }
  if (error.number == 0) return child.id();
  waitpid(child.id(), nullptr, 0);
  return Failure{
      exec_failure(error.is_of_folder ? "folder " + command.cwd.string() : command.argv[0], error.number)};
}

Outcome outcome_of(int status, const rusage& usage) {
  const auto seconds = [](const timeval& time) {
    return std::chrono::seconds(time.tv_sec) + std::chrono::microseconds(time.tv_usec);
  };
  return {.ending = WIFEXITED(status) ? Ending::exited : Ending::signalled,
          .code = WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status),
          .cpu = seconds(usage.ru_utime) + seconds(usage.ru_stime)};
}

}  // namespace holdfast::process
