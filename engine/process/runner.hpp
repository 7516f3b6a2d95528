#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <holdfast/base/time.hpp>

namespace holdfast::process {

/// The most that one run may print when its output is held in memory.
inline constexpr std::uint64_t captured_output_limit = std::uint64_t{128} << 20;

struct Command {
  std::vector<std::string> argv{};
  std::filesystem::path cwd{};               ///< empty for the current folder
  std::map<std::string, std::string> env{};  ///< on top of the inherited environment
  std::optional<Seconds> timeout{};
  std::uint64_t output_limit = captured_output_limit;  ///< bytes, of both streams together
  bool keep_background = false;                        ///< what it leaves running lives until holdfast ends
  bool measure_memory = false;
  bool count_instructions = false;
  std::optional<int> cpu{};                 ///< where it starts
  bool pinned = false;                      ///< whether it and its children must stay there
  std::vector<std::string> unset{};         ///< inherited variables that it does not get
  std::string input{};                      ///< its stdin
  bool joins_streams = false;               ///< stderr goes where stdout does, which keeps their order
  const std::atomic<bool>* stop = nullptr;  ///< another thread may set this to end it, as a timeout would
};

enum class Ending { exited, signalled, timed_out, not_started, flooded, interrupted };

struct Outcome {
  Ending ending = Ending::exited;
  int code = 0;         ///< the exit code or the signal
  std::string error{};  ///< why it was not started, or which limit it passed
  Seconds wall{};
  Seconds cpu{};
  std::optional<std::uint64_t> max_rss{};       ///< bytes; with `measure_memory`
  std::optional<std::uint64_t> instructions{};  ///< with `count_instructions`
  std::string counted_by{};                     ///< "hardware counters" or "valgrind"
  bool left_pipe_open = false;                  ///< something it started still held its output when it exited
  /// With `Command::cpu`, if one thread did all the work: how long it was ready to run while others had the
  /// CPU.
  Seconds queued{};
  int left_running = 0;  ///< with `keep_background`: the process group that lives on; 0 if none does

  bool succeeded() const { return ending == Ending::exited && code == 0; }
  /// Whether it did not exit, or did so as a shell does whose command crashed or hung.
  bool crashed() const;
  bool ended_like(const Outcome& other) const {
    return ending == other.ending && code == other.code && error == other.error;
  }
  /// "exit 3", "signal 11 (SIGSEGV)", "timeout", "could not start: …". Equal outcomes give equal text.
  std::string describe() const;
};

/// Receives output as it arrives, in pieces of any size.
using Sink = std::function<void(std::string_view)>;

/// The seam between checks and the operating system.
class Runner {
 public:
  virtual ~Runner() = default;
  /// May be called from several threads at once. If a sink throws, the child is ended first.
  /// After an interrupt every call ends as `interrupted`, and such a run is never a sample.
  virtual Outcome run(const Command& command, const Sink& out, const Sink& err) = 0;
  /// A steady clock, for budgets.
  virtual Seconds now() const = 0;
  /// The CPUs that can all be kept busy without slowing each other. Empty if commands cannot be placed.
  virtual std::vector<int> cpus() const { return {}; }
  /// Returns when all the tasks have ended, and throws what the first of them threw. They run at the same
  /// time if the runner can do that.
  virtual void concurrently(const std::vector<std::function<void()>>& tasks) {
    for (const auto& task : tasks) task();
  }
};

struct Captured {
  Outcome outcome{};
  std::string out{};
  std::string err{};
};

Captured capture(Runner& runner, const Command& command);

/// `sh -ec script`, which stops at the first command that fails, also inside a pipeline.
std::vector<std::string> shell(std::string script);

}  // namespace holdfast::process
