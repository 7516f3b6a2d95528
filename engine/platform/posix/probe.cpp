#include <sys/wait.h>

#include "engine/platform/posix/launch.hpp"
#include "engine/platform/posix/native.hpp"
#include "engine/platform/posix/supervise.hpp"
#include "engine/process/system.hpp"
#include <holdfast/process/probe.hpp>

namespace holdfast::process {
namespace {

#ifdef __APPLE__
constexpr std::uint64_t rss_unit = 1;
#else
constexpr std::uint64_t rss_unit = 1024;
#endif

constexpr std::string_view probe_flag = "--probe";
const char* invoked_as = nullptr;  // set if this program can be a probe

struct Answer {
  int exec_error;
  int status;
  rusage usage;
  Seconds wall;
  std::uint64_t instructions;  ///< 0 if they were not all counted
};

Answer probe(bool count, const char* executable, char** argv) {
  const store::Descriptor counter = count ? native::open_instruction_counter() : store::Descriptor();
  store::Pipe failure;
  Answer answer{};
  const auto start = std::chrono::steady_clock::now();
  // Not vfork: that would charge the child for the shared libraries mapped here.
  const pid_t pid = fork();
  if (pid == 0) {
    execv(executable, argv);
    const int error = errno;
    _exit(write(failure.writer.get(), &error, sizeof error) > 0 ? 127 : 126);
  }
  if (pid < 0 || wait4(pid, &answer.status, 0, &answer.usage) < 0) answer.exec_error = errno;
  answer.wall = std::chrono::steady_clock::now() - start;
  failure.writer.close();
  if (read(failure.reader.get(), &answer.exec_error, sizeof answer.exec_error) < 0) answer.exec_error = errno;
  if (counter) answer.instructions = native::read_instruction_counter(counter);
  return answer;
}

}  // namespace

void serve_probe(int argc, char** argv) {
  invoked_as = argv[0];
  if (argc < 5 || argv[1] != probe_flag) return;
  fcntl(answer_descriptor, F_SETFD, FD_CLOEXEC);
  const Answer answer = probe(argv[2] == std::string_view("count"), argv[3], argv + 4);
  _exit(write(answer_descriptor, &answer, sizeof answer) == sizeof answer ? 0 : 1);
}

std::filesystem::path own_executable() {
  return std::filesystem::canonical(native::own_executable(invoked_as));
}

bool has_instruction_counter() {
  static const bool available(native::open_instruction_counter());
  return available;
}

Outcome run_probed(const Command& command, const Sink& out, const Sink& err) {
  const auto executable = locate(command);
  if (!executable) return {.ending = Ending::not_started, .error = executable.error()};
  Command wrapped = command;
  wrapped.argv.insert(wrapped.argv.begin(),
                      {invoked_as != nullptr ? native::own_executable(invoked_as).native() : "holdfast",
                       std::string(probe_flag), command.count_instructions ? "count" : "plain", *executable});
  const store::Pipe pipe(O_NONBLOCK);
  Outcome own = supervise(wrapped, out, err, pipe.writer.get());
  if (!own.succeeded()) return own;

  Answer answer{};
  if (read(pipe.reader.get(), &answer, sizeof answer) != sizeof answer) {
    return {.ending = Ending::not_started, .error = "holdfast's probe gave no answer"};
  }
  if (answer.exec_error != 0)
    return {.ending = Ending::not_started, .error = exec_failure(command.argv[0], answer.exec_error)};
  Outcome outcome = outcome_of(answer.status, answer.usage);
  outcome.wall = answer.wall;
  outcome.max_rss = static_cast<std::uint64_t>(answer.usage.ru_maxrss) * rss_unit;
  outcome.left_pipe_open = own.left_pipe_open;
  if (answer.instructions != 0) {
    outcome.instructions = answer.instructions;
    outcome.counted_by = "hardware counters";
  }
  return outcome;
}

}  // namespace holdfast::process
