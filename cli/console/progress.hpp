#pragma once

#include <chrono>
#include <mutex>
#include <optional>
#include <string>

#include "cli/console/echo.hpp"
#include "engine/checks/context.hpp"

namespace holdfast::cli {

/// On stderr: one live line on a terminal, and otherwise a plain line now and then. It draws only between
/// runs, so that it never competes with what is being measured.
class ConsoleProgress : public checks::Progress {
 public:
  /// `stdout_is_taken` sends all that is passed through to stderr.
  explicit ConsoleProgress(bool stdout_is_taken);
  ~ConsoleProgress() override { ConsoleProgress::end(); }

  void begin(const std::string& activity, int total) override;
  void limit(Seconds left) override;
  void advance(int done, const std::string& note) override;
  void end() override;
  checks::Echo pass_through() override;

 private:
  using Clock = std::chrono::steady_clock;
  void show(const std::string& line);

  const bool in_ci_;
  const bool live_;
  const bool stdout_is_taken_;
  std::optional<OutputEcho> echo_;
  std::mutex mutex_;
  std::string activity_;
  int total_ = 0;
  std::optional<Seconds> limit_;  ///< from the start of the activity
  bool line_open_ = false;
  Clock::time_point started_;
  Clock::time_point shown_;
};

}  // namespace holdfast::cli
