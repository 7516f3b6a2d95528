// The input_is_waiting() of console.hpp.
#include <array>

#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "engine/platform/posix/native.hpp"
#include "engine/platform/posix/supervise.hpp"
#include "engine/process/console.hpp"

namespace holdfast {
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

}  // namespace holdfast
