#pragma once
// What record, verify, list and show share.

#include <array>
#include <filesystem>
#include <string>
#include <vector>

#include "cli/backlog.hpp"
#include "cli/command.hpp"
#include "engine/checks/record/capture.hpp"
#include <holdfast/checks/record/stored.hpp>

namespace holdfast::cli {

Option records_folder_option();
/// --cwd, or else the current folder.
std::filesystem::path records_folder(const Arguments& arguments);

/// A command as one line in which every character shows, so that none can hide another.
std::string visible_command(const std::vector<std::string>& argv);
/// A record's facts as aligned lines, and a warning if its tree was dirty.
std::string record_summary(const checks::record::Stored& stored);

/// Whether this is a CI system that takes some lines of a log for commands.
bool log_takes_commands();

/// Shows a subject's output as it comes. In CI, where a line could act as a command, it is disarmed.
class OutputEcho {
 public:
  /// `stdout_is_taken` sends both streams to stderr.
  explicit OutputEcho(bool stdout_is_taken);
  ~OutputEcho();
  OutputEcho(const OutputEcho&) = delete;
  OutputEcho& operator=(const OutputEcho&) = delete;

  checks::record::Echo echo();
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
};

}  // namespace holdfast::cli
