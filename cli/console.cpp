#include "cli/console.hpp"

#include <poll.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>

#include <holdfast/process/system.hpp>

namespace holdfast::cli {
namespace {

std::atomic<bool> lost_output = false;

/// Returns 0 or the errno.
int write_fully(int descriptor, std::string_view text) {
  while (!text.empty()) {
    const auto count = write(descriptor, text.data(), text.size());
    if (count >= 0) {
      text.remove_prefix(static_cast<std::size_t>(count));
    } else if (errno == EAGAIN) {
      // Some CI runners hand out a pipe that does not block.
      pollfd writable{descriptor, POLLOUT, 0};
      poll(&writable, 1, -1);
    } else if (errno != EINTR) {
      return errno;
    }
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
