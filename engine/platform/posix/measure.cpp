// Runs whose memory or instructions are measured.
#include <sys/wait.h>

#include "engine/base/text.hpp"
#include "engine/platform/posix/launch.hpp"
#include "engine/platform/posix/native.hpp"
#include "engine/platform/posix/supervise.hpp"
#include "engine/process/system.hpp"
#include "engine/store/files.hpp"
#include <holdfast/base/regex.hpp>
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

bool has_instruction_counter() {
  static const bool available(native::open_instruction_counter());
  return available;
}

/// A probe measures memory and, where the hardware can, instructions.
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

/// Discards the output, and counts the instructions of all its processes.
Outcome count_with_valgrind(const Command& command) {
  const auto valgrind = find_program("valgrind");
  if (!valgrind)
    throw Error(
        "process.instructions needs hardware counters or valgrind, and this machine has neither: install "
        "valgrind");
  const store::TemporaryFolder folder(scratch_folder());
  const std::string prefix = replace_all(folder.path().string(), "%", "%%");
  Command wrapped = command;
  wrapped.argv.insert(wrapped.argv.begin(),
                      {valgrind->string(), "--tool=cachegrind", "--cache-sim=no", "--trace-children=yes",
                       "--vgdb=no", "--cachegrind-out-file=" + prefix + "/counts.%p"});
  const Sink discard = [](std::string_view) {};
  Outcome outcome = supervise(wrapped, discard, discard);

  static const Regex summary(R"((?m)^summary: (\d{1,19}))");
  for (const auto& file : store::glob_files(folder.path(), "counts.*")) {
    const std::string counts = store::read_file(file, captured_output_limit);
    if (const auto match = summary.find(counts); !match.empty()) {
      outcome.instructions = outcome.instructions.value_or(0) + std::stoull(std::string(match[1]));
    }
  }
  outcome.counted_by = "valgrind";
  return outcome;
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

Outcome run_measured(const Command& command, const Sink& out, const Sink& err) {
  if (!command.count_instructions || has_instruction_counter()) {
    return command.measure_memory || command.count_instructions ? run_probed(command, out, err)
                                                                : supervise(command, out, err);
  }
  // valgrind distorts every other number, so those come from a run of their own. That one goes last, so that
  // any report left behind is its own.
  Outcome counted = count_with_valgrind(command);
  if (counted.ending > Ending::signalled) return counted;
  Outcome outcome = command.measure_memory ? run_probed(command, out, err) : supervise(command, out, err);
  if (counted.ended_like(outcome)) {
    outcome.instructions = counted.instructions;
    outcome.counted_by = counted.counted_by;
  }
  return outcome;
}

}  // namespace holdfast::process
