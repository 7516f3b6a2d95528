#include "engine/platform/posix/supervise.hpp"

#include <algorithm>
#include <cmath>
#include <csignal>

#include <fmt/format.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/wait.h>

#include "engine/platform/posix/launch.hpp"
#include "engine/platform/posix/native.hpp"
#include "engine/process/cpus.hpp"
#include <holdfast/process/interrupt.hpp>

namespace holdfast::process {
namespace {

using Clock = std::chrono::steady_clock;
using Deadline = std::chrono::time_point<Clock, Seconds>;

/// From TERM to KILL. CI runners wait only a few seconds before they kill holdfast itself.
constexpr Seconds grace_period{2};
/// How long output may still arrive after the child has exited, and how long its leftovers get to end.
constexpr Seconds drain_period{0.25};
/// How often to look at what cannot be waited on.
constexpr Seconds glance{0.002};
/// The same for `Command::stop`, which is looked at while other commands are being timed.
constexpr Seconds stop_glance{0.1};
constexpr int default_pipe_size = 64 << 10;
constexpr int large_pipe_size = 1 << 20;

struct Channel {
  store::Descriptor reader;
  /// Held open until the child has exited. Otherwise its exit wakes us three times, once for each pipe too.
  store::Descriptor writer;
  const Sink& sink;
};

class Supervision {
 public:
  Supervision(const Command& command, pid_t pid, Deadline start, Channel out, Channel err)
      : command_(command),
        pid_(pid),
        start_(start),
        channels_{std::move(out), std::move(err)},
        exit_(native::exit_descriptor(pid)) {
    // With hundreds of children at once, descriptors are scarcer than time.
    if (!exit_ || exit_.get() > 100) close_writers();
  }

  /// Only a throwing sink leaves the child running.
  ~Supervision() {
    if (reaped_) return;
    kill(-pid_, SIGKILL);
    reap(0);
  }
  Supervision(const Supervision&) = delete;
  Supervision& operator=(const Supervision&) = delete;

  Outcome finish(CleanupEntry& cleanup) {
    const Deadline deadline = command_.timeout ? start_ + *command_.timeout : Deadline::max();
    const auto is_wanted = [&] {
      return interrupt_signal() == 0 && (command_.stop == nullptr || !*command_.stop);
    };
    while (!reaped_ && !flooded() && is_wanted() && Clock::now() < deadline)
      pump(command_.stop == nullptr ? deadline : std::min<Deadline>(deadline, Clock::now() + stop_glance));

    const bool cut_short = !reaped_;
    const bool interrupted = interrupt_signal() != 0;
    if (cut_short) end_group(grace_period);
    drain();
    if (!cut_short && group_alive()) {
      outcome_.left_running = command_.keep_background ? pid_ : 0;
      command_.keep_background ? cleanup.keep() : end_group(drain_period);
    }

    if (interrupted) {
      outcome_.ending = Ending::interrupted;
    } else if (flooded()) {
      outcome_.ending = Ending::flooded;
      outcome_.error = fmt::format("printed more than the limit of {} MiB", command_.output_limit >> 20);
    } else if (cut_short) {
      outcome_.ending = Ending::timed_out;
    }
    if (outcome_.ending > Ending::signalled) outcome_.code = 0;
    return outcome_;
  }

 private:
  bool flooded() const { return bytes_ > command_.output_limit; }
  /// A container's init may collect an orphan late or never.
  bool group_alive() const { return kill(-pid_, 0) == 0 && !native::has_only_zombies(pid_); }
  bool output_open() const { return channels_[0].reader || channels_[1].reader; }

  void close_writers() {
    for (auto& channel : channels_) channel.writer.close();
  }

  void reap(int options) {
    const auto ended = Clock::now();
    const ThreadTimes main_thread = command_.cpu ? thread_times(pid_) : ThreadTimes{};
    int status = 0;
    rusage usage{};
    pid_t result = 0;
    do {
      result = wait4(pid_, &status, options, &usage);
    } while (result < 0 && errno == EINTR);
    if (result == 0) return;
    reaped_ = true;
    // With SIGCHLD ignored the kernel discards the status, and that must not read as exit 0.
    outcome_ = result > 0 ? outcome_of(status, usage)
                          : Outcome{.ending = Ending::not_started, .error = "its exit status was lost"};
    outcome_.wall = (options == WNOHANG ? ended : Clock::now()) - start_;
    if (main_thread.running > outcome_.cpu * 0.95) outcome_.queued = main_thread.queued;
  }

  /// Reads once, and returns how many bytes came.
  int forward(Channel& channel) {
    thread_local std::vector<char> buffer(default_pipe_size);
    const auto count = read(channel.reader.get(), buffer.data(), buffer.size());
    if (count == 0 || (count < 0 && errno != EINTR)) channel.reader.close();
    if (count <= 0) return 0;
    // A child that fills its pipe gets a larger one, so that it waits for us less.
    if (count == default_pipe_size && !enlarged_)
      enlarged_ = native::enlarge_pipe(channel.reader.get(), large_pipe_size);
    bytes_ += static_cast<std::uint64_t>(count);
    if (!flooded()) channel.sink({buffer.data(), static_cast<std::size_t>(count)});
    return static_cast<int>(count);
  }

  /// Waits for output, the child's exit, an interrupt or the deadline, and deals with what came.
  void pump(Deadline deadline) {
    std::array<pollfd, 4> watched{{{channels_[0].reader.get(), POLLIN, 0},
                                   {channels_[1].reader.get(), POLLIN, 0},
                                   {reaped_ ? -1 : exit_.get(), POLLIN, 0},
                                   {interrupt_signal() == 0 ? interrupt_descriptor() : -1, POLLIN, 0}}};
    const Seconds longest = exit_ || reaped_ ? Seconds(3600) : glance;
    const Seconds left = std::clamp<Seconds>(deadline - Clock::now(), Seconds(0), longest);
    poll(watched.data(), watched.size(), static_cast<int>(std::ceil(left.count() * 1000)));
    if (!reaped_ && (watched[2].revents != 0 || !exit_)) reap(WNOHANG);
    for (std::size_t i = 0; i < channels_.size(); ++i) {
      if (watched[i].revents == POLLHUP) {
        channels_[i].reader.close();
      } else if (watched[i].revents != 0) {
        forward(channels_[i]);
      }
    }
  }

  /// CONT follows TERM because a stopped child would not act on it. KILL follows even if the leader has gone.
  void end_group(Seconds grace) {
    kill(-pid_, SIGTERM);
    kill(-pid_, SIGCONT);
    const Deadline deadline = Clock::now() + grace;
    while ((!reaped_ || group_alive()) && interrupt_count() < 2 && Clock::now() < deadline)
      pump(Clock::now() + glance);
    kill(-pid_, SIGKILL);
    if (reaped_) return;
    kill(pid_, SIGKILL);  // It may have moved to another group.
    reap(0);
  }

  void drain() {
    close_writers();
    pump(start_);
    // What the child wrote before it exited is all owed to the sinks, however slow they are.
    for (auto& channel : channels_) {
      int waiting = 0;
      if (channel.reader) ioctl(channel.reader.get(), FIONREAD, &waiting);
      while (waiting > 0 && channel.reader) waiting -= forward(channel);
    }
    const Deadline deadline = Clock::now() + drain_period;
    while (output_open() && !flooded() && Clock::now() < deadline) pump(deadline);
    outcome_.left_pipe_open = output_open();
  }

  const Command& command_;
  pid_t pid_;
  Deadline start_;
  std::array<Channel, 2> channels_;
  store::Descriptor exit_;
  Outcome outcome_;
  std::uint64_t bytes_ = 0;
  bool reaped_ = false;
  bool enlarged_ = false;
};

}  // namespace

Outcome supervise(const Command& command, const Sink& out, const Sink& err, int answer) {
  if (interrupt_signal() != 0) return {.ending = Ending::interrupted};
  CleanupEntry cleanup;
  store::Pipe out_pipe;
  store::Pipe err_pipe;
  const Deadline start = Clock::now();
  const auto pid = launch(
      command, {.out = out_pipe.writer.get(), .err = err_pipe.writer.get(), .answer = answer}, cleanup);
  if (!pid) return {.ending = Ending::not_started, .error = pid.error()};
  return Supervision(command, *pid, start, {std::move(out_pipe.reader), std::move(out_pipe.writer), out},
                     {std::move(err_pipe.reader), std::move(err_pipe.writer), err})
      .finish(cleanup);
}

}  // namespace holdfast::process
