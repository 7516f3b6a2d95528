#include <atomic>
#include <cerrno>
#include <csignal>
#include <optional>
#include <tuple>

#include "engine/platform/posix/native.hpp"
#include "engine/platform/posix/supervise.hpp"
#include <holdfast/process/interrupt.hpp>

namespace holdfast::process {
namespace {

std::atomic<int> first_signal = 0;
std::atomic<int> signals_caught = 0;
std::optional<store::Pipe> wake_up;

void note_interrupt(int signal) {
  const int saved = errno;
  int none = 0;
  first_signal.compare_exchange_strong(none, signal);
  ++signals_caught;
  std::ignore = write(wake_up->writer.get(), "", 1);
  errno = saved;
}

void handle(int signal, void (*handler)(int)) {
  struct sigaction action {};
  action.sa_handler = handler;
  sigaction(signal, &action, nullptr);
}

}  // namespace

void catch_interrupts() {
  wake_up.emplace(O_NONBLOCK);
  for (const int signal : {SIGINT, SIGTERM, SIGQUIT}) handle(signal, note_interrupt);
  // Under nohup a hang-up is meant to be ignored.
  if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN) handle(SIGHUP, note_interrupt);
  // A handler, unlike SIG_IGN, is not inherited by the commands.
  for (const int signal : {SIGPIPE, SIGXFSZ}) handle(signal, [](int) {});
  handle(SIGCHLD, SIG_DFL);
}

int interrupt_signal() { return first_signal; }
int interrupt_count() { return signals_caught; }
int interrupt_descriptor() { return wake_up ? wake_up->reader.get() : -1; }

}  // namespace holdfast::process
