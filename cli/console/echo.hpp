#pragma once

#include <array>
#include <string>

#include "cli/console/backlog.hpp"
#include "engine/base/secrets.hpp"
#include "engine/checks/context.hpp"

namespace holdfast::cli {

/// Whether this is a CI system that takes some lines of a log for commands.
bool log_takes_commands();

/// Shows a subject's output as it comes, masked. In CI, where a line could act as a command, it is disarmed.
class OutputEcho {
 public:
  /// `stdout_is_taken` sends both streams to stderr.
  explicit OutputEcho(bool stdout_is_taken);
  ~OutputEcho();

  checks::Echo echo();
  /// Ends any line left open, and says whether anything was shown.
  bool finish();

 private:
  struct Channel {
    Backlog::Printer print;
    std::string held{};
    bool in_line = false;
  };
  void write(Channel& channel, std::string_view bytes);

  bool disarming_;
  bool shown_ = false;
  std::array<Channel, 2> channels_;
  Backlog backlog_;
  std::vector<SecretMasker> maskers_;  ///< one before each channel
};

}  // namespace holdfast::cli
