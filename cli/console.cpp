#include "cli/console.hpp"

#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <climits>

#include <holdfast/process/interrupt.hpp>
#include <holdfast/process/system.hpp>

namespace holdfast::cli {
namespace {

std::atomic<bool> lost_output = false;

/// Waits until the descriptor takes more. After an interrupt, a reader that stalls for a second is given up.
bool await_room(int descriptor) {
  static std::atomic<int> given_up = 0;
  for (;;) {
    const bool interrupted = process::interrupt_signal() != 0;
    std::array<pollfd, 2> watched{
        {{descriptor, POLLOUT, 0}, {interrupted ? -1 : process::interrupt_descriptor(), POLLIN, 0}}};
    const int ready = poll(watched.data(), watched.size(),
                           !interrupted                          ? -1
                           : (given_up & (1 << descriptor)) != 0 ? 0
                                                                 : 1000);
    if (ready > 0 && watched[0].revents != 0) return true;
    if (!interrupted) continue;
    given_up |= 1 << descriptor;
    return false;
  }
}

/// Returns 0 or the errno.
int write_fully(int descriptor, std::string_view text) {
  // A pipe that is ready has room for PIPE_BUF bytes, and a longer write could block where no signal ends it.
  struct stat status {};
  const bool is_file = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode);
  while (!text.empty()) {
    if (!await_room(descriptor)) return EPIPE;
    const auto count =
        write(descriptor, text.data(), is_file ? text.size() : std::min<std::size_t>(text.size(), PIPE_BUF));
    if (count < 0 && errno != EAGAIN && errno != EINTR) return errno;
    if (count > 0) text.remove_prefix(static_cast<std::size_t>(count));
  }
  return 0;
}

bool is_capable_terminal(int descriptor) {
  return isatty(descriptor) != 0 && process::environment_value("TERM") != "dumb";
}

}  // namespace

void print(std::string_view text) {
  const int error = write_fully(STDOUT_FILENO, text);
  if (error != 0 && error != EPIPE) lost_output = true;
}

void print_error(std::string_view text) { write_fully(STDERR_FILENO, text); }
bool stdout_failed() { return lost_output; }
bool stdout_is_colour() {
  return !process::environment_value("NO_COLOR") && is_capable_terminal(STDOUT_FILENO);
}
bool stderr_is_terminal() { return is_capable_terminal(STDERR_FILENO); }

}  // namespace holdfast::cli
