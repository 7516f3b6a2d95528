#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "cli/command.hpp"
#include "engine/config/document.hpp"
#include <holdfast/report/model.hpp>

namespace holdfast::cli {

/// The options that every command with a report takes.
std::vector<Option> report_options();

/// Prints JSON in a form that no CI runner can take for one of its commands.
void print_json(std::string_view json);

/// Under GitHub, marks the lines that kept a command from making a report.
void annotate_problems(const Arguments& arguments, const config::Invalid& invalid);

/// A folder stands for every report.json below it, which is how downloaded artifacts lie.
std::vector<std::filesystem::path> report_files(const std::vector<std::string>& operands);
/// Masked. Throws an Error if it is no report.
report::Report read_report(const std::filesystem::path& file);

/// Everywhere that one report is to go.
class Outputs {
 public:
  /// Throws an Error if a file could not be written.
  explicit Outputs(const Arguments& arguments);

  /// Absolute.
  std::vector<std::filesystem::path> paths() const;
  /// Makes each of the files that an earlier run left say that this run has no verdict yet, so that none of
  /// them can pass for this run's. Leaves those that lie in `inputs`.
  void withdraw_earlier(const std::vector<std::string>& inputs) const;
  /// Writes all that it can, and returns the exit code: never 0 if a file could not be written.
  int finish(const report::Report& report) const;

 private:
  struct File {
    std::filesystem::path path;
    std::string (*render)(const report::Report&);
  };

  std::vector<File> files_;
  std::string command_;
  std::string annotations_;
  bool json_;
  bool verbose_;
};

}  // namespace holdfast::cli
