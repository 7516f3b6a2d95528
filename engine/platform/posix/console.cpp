#include "engine/process/console.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <climits>

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "engine/platform/posix/native.hpp"
#include "engine/platform/posix/supervise.hpp"
#include "engine/process/system.hpp"
#include <holdfast/process/interrupt.hpp>

namespace holdfast {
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

bool is_file(int descriptor) {
  struct stat status {};
  return fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode);
}

/// Returns 0 or the errno.
int write_fully(int descriptor, std::string_view text) {
  // A pipe that is ready has room for PIPE_BUF bytes, and a longer write could block where no signal ends it.
  const std::size_t most = is_file(descriptor) ? text.size() : PIPE_BUF;
  while (!text.empty()) {
    if (!await_room(descriptor)) return EPIPE;
    const auto count = write(descriptor, text.data(), std::min(text.size(), most));
    if (count < 0 && errno != EAGAIN && errno != EINTR) return errno;
    if (count > 0) text.remove_prefix(static_cast<std::size_t>(count));
  }
  return 0;
}

bool is_capable_terminal(int descriptor) {
  return isatty(descriptor) != 0 && process::environment_value("TERM") != "dumb";
}

}  // namespace

void open_closed_streams() {
  for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; ++descriptor) {
    if (fcntl(descriptor, F_GETFD) < 0) open("/dev/null", O_RDWR);
  }
}

void print(std::string_view text) {
  const int error = write_fully(STDOUT_FILENO, text);
  if (error != 0 && error != EPIPE) lost_output = true;
}

void print_error(std::string_view text) { write_fully(STDERR_FILENO, text); }
bool stdout_failed() { return lost_output; }
bool stdout_is_colour() {
  return !process::environment_value("NO_COLOR") && is_capable_terminal(STDOUT_FILENO);
}
bool stdout_is_file() { return is_file(STDOUT_FILENO); }
bool stderr_is_terminal() { return is_capable_terminal(STDERR_FILENO); }

std::optional<std::string> ask(std::string_view question) {
  if (isatty(STDIN_FILENO) == 0 || isatty(STDERR_FILENO) == 0) return std::nullopt;
  print_error(question);
  // An interrupt would not end a plain read.
  std::array<pollfd, 2> sources{{{STDIN_FILENO, POLLIN, 0}, {process::interrupt_descriptor(), POLLIN, 0}}};
  if (poll(sources.data(), sources.size(), -1) < 0 || sources[1].revents != 0) return "";
  std::array<char, 256> line{};
  const auto count = read(STDIN_FILENO, line.data(), line.size());
  return std::string(line.data(), count > 0 ? static_cast<std::size_t>(count) : 0);
}

bool input_is_waiting(Input kind) {
  struct stat input {};
  if (fstat(STDIN_FILENO, &input) != 0) return false;
  // A file that has been read in part is a loop's list, or the shell's own script.
  if (S_ISREG(input.st_mode)) return input.st_size > 0 && lseek(STDIN_FILENO, 0, SEEK_CUR) == 0;
  if (!S_ISFIFO(input.st_mode) && !S_ISSOCK(input.st_mode)) return false;
  if (kind == Input::redirected && native::is_parents_input(input)) return false;
  std::array<pollfd, 2> sources{{{STDIN_FILENO, POLLIN, 0}, {process::interrupt_descriptor(), POLLIN, 0}}};
  poll(sources.data(), sources.size(), native::patience_for(input));
  int bytes = 0;
  return ioctl(STDIN_FILENO, FIONREAD, &bytes) == 0 && bytes > 0;
}

std::size_t terminal_columns() {
  winsize size{};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
  return size.ws_col > 1 ? size.ws_col : 80;
}

std::vector<std::filesystem::path> redirected_streams() {
  std::vector<std::filesystem::path> paths;
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
    if (is_file(stream)) paths.emplace_back(native::path_of(stream));
  }
  return paths;
}

}  // namespace holdfast
