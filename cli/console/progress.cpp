#include "cli/console/progress.hpp"

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/process/console.hpp"
#include "engine/process/system.hpp"
#include "engine/report/writers/formats.hpp"

namespace holdfast::cli {

ConsoleProgress::ConsoleProgress(bool stdout_is_taken)
    : in_ci_(process::environment_value("CI")),
      live_(!in_ci_ && stderr_is_terminal()),
      stdout_is_taken_(stdout_is_taken) {}

void ConsoleProgress::begin(const std::string& activity, int total) {
  if (echo_) end();
  const std::lock_guard lock(mutex_);
  activity_ = activity;
  total_ = total;
  limit_.reset();
  started_ = shown_ = Clock::now();
  if (live_ || in_ci_) show(activity);
}

void ConsoleProgress::limit(Seconds left) {
  const std::lock_guard lock(mutex_);
  limit_ = Seconds(Clock::now() - started_) + left;
}

void ConsoleProgress::advance(int done, const std::string& note) {
  const std::lock_guard lock(mutex_);
  if (Clock::now() - shown_ < Seconds(live_ ? 0.1 : 20)) return;
  shown_ = Clock::now();
  std::string line = fmt::format("{}  {}", activity_, done);
  if (done < total_) line += fmt::format("/{}", total_);
  const Seconds spent = shown_ - started_;
  const Seconds at_this_pace = done > 0 ? spent / done * (total_ - done) : Seconds::max();
  if (limit_ && *limit_ > spent && *limit_ - spent < at_this_pace) {
    line += fmt::format("  ETA {} at most", format_duration(*limit_ - spent));
  } else if (done > 0 && done < total_ && !(limit_ && *limit_ <= spent)) {
    line += fmt::format("  ETA {}", format_duration(at_this_pace));
  }
  show(note.empty() ? line : fmt::format("{}  {}", line, note));
}

void ConsoleProgress::end() {
  const std::lock_guard lock(mutex_);
  if (std::exchange(line_open_, false)) print_error("\r\x1b[K");
  if (echo_ && echo_->finish() && !stdout_is_taken_) print("\n");
  echo_.reset();
}

checks::Echo ConsoleProgress::pass_through() {
  end();
  return echo_.emplace(stdout_is_taken_).echo();
}

void ConsoleProgress::show(const std::string& line) {
  const std::string text = replace_all(printable(masked(line)), "\n", " ");
  if (!live_) return print_error(writers::disarm(fmt::format("holdfast: {}\n", text)));
  // A line that wrapped could not be redrawn.
  print_error("\r\x1b[K" + shorten(text, terminal_columns() - 1));
  line_open_ = true;
}

}  // namespace holdfast::cli
