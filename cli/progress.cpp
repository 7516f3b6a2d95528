#include "cli/progress.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <fmt/format.h>

#include <holdfast/base/text.hpp>
#include <holdfast/process/system.hpp>
#include <holdfast/writers/formats.hpp>

#include "cli/console.hpp"

namespace holdfast::cli {

ConsoleProgress::ConsoleProgress()
    : in_ci_(process::environment_value("CI")), live_(!in_ci_ && stderr_is_terminal()) {}

void ConsoleProgress::begin(const std::string& activity, int total) {
  const std::lock_guard lock(mutex_);
  activity_ = activity;
  total_ = total;
  started_ = shown_ = Clock::now();
  if (live_ || in_ci_) show(activity);
}

void ConsoleProgress::advance(int done, const std::string& note) {
  const std::lock_guard lock(mutex_);
  if (Clock::now() - shown_ < Seconds(live_ ? 0.1 : 20)) return;
  shown_ = Clock::now();
  std::string line = fmt::format("{}  {}", activity_, done);
  if (done > 0 && done < total_) {
    line += fmt::format("/{}  ETA {}", total_,
                        format_duration(Seconds(shown_ - started_) / done * (total_ - done)));
  }
  show(note.empty() ? line : fmt::format("{}  {}", line, note));
}

void ConsoleProgress::end() {
  const std::lock_guard lock(mutex_);
  if (std::exchange(line_open_, false)) print_error("\r\x1b[K");
}

void ConsoleProgress::show(const std::string& line) {
  const std::string text = replace_all(printable(line), "\n", " ");
  if (!live_) return print_error(writers::disarm(fmt::format("holdfast: {}\n", text)));
  // A line that wrapped could not be redrawn.
  winsize size{};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
  print_error("\r\x1b[K" + shorten(text, size.ws_col > 1 ? size.ws_col - 1U : 79U));
  line_open_ = true;
}

}  // namespace holdfast::cli
