// The input_is_waiting() of console.hpp.
#include <algorithm>
#include <array>
#include <fstream>
#include <iterator>

#include <fmt/format.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "engine/platform/linux/supervise.hpp"
#include "engine/process/console.hpp"

namespace holdfast {
namespace {

bool has_open(const struct stat& input, pid_t process, int descriptor) {
  struct stat other {};
  return stat(fmt::format("/proc/{}/fd/{}", process, descriptor).c_str(), &other) == 0 &&
         other.st_dev == input.st_dev && other.st_ino == input.st_ino;
}

/// A pipe that some service merely holds open may stay silent for ever.
bool is_fed_by_sibling(const struct stat& input) {
  std::ifstream children(fmt::format("/proc/{0}/task/{0}/children", getppid()));
  return std::any_of(std::istream_iterator<pid_t>(children), std::istream_iterator<pid_t>(),
                     [&](pid_t sibling) { return has_open(input, sibling, STDOUT_FILENO); });
}

}  // namespace

bool input_is_waiting(Input kind) {
  struct stat input {};
  if (fstat(STDIN_FILENO, &input) != 0) return false;
  // A file that has been read in part is a loop's list, or the shell's own script.
  if (S_ISREG(input.st_mode)) return input.st_size > 0 && lseek(STDIN_FILENO, 0, SEEK_CUR) == 0;
  if (!S_ISFIFO(input.st_mode) && !S_ISSOCK(input.st_mode)) return false;
  if (kind == Input::redirected && has_open(input, getppid(), STDIN_FILENO)) return false;
  std::array<pollfd, 2> sources{{{STDIN_FILENO, POLLIN, 0}, {process::interrupt_descriptor(), POLLIN, 0}}};
  poll(sources.data(), sources.size(), is_fed_by_sibling(input) ? -1 : 0);
  int bytes = 0;
  return ioctl(STDIN_FILENO, FIONREAD, &bytes) == 0 && bytes > 0;
}

}  // namespace holdfast
