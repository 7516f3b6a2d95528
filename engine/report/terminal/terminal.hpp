#pragma once

#include <string>
#include <vector>

#include <holdfast/report/model.hpp>

namespace holdfast::writers {

struct TerminalStyle {
  bool colour = false;
  bool verbose = false;     ///< also constants, passing controls and every check's facts
  bool sections = false;    ///< fold each check's details as a GitLab log section
  long long unix_time = 0;  ///< for the sections' markers
};

/// A gate's report is a line for each check and then what needs attention. An instrument's report shows its
/// one check in full and ends with `RESULT:`. Nothing in either can act as a workflow command.
std::string terminal(const report::Report& report, const TerminalStyle& style);

/// Rows as aligned columns, two spaces apart, each line starting with `indent`.
std::string align_columns(const std::vector<std::vector<std::string>>& rows, const std::string& indent = "");

}  // namespace holdfast::writers
