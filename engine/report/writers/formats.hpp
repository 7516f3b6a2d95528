#pragma once

#include <span>
#include <string>
#include <string_view>

#include <holdfast/report/model.hpp>

namespace holdfast::writers {

/// A file format. Rendering opens no file and decides no verdict.
struct Format {
  std::string_view flag;       ///< without its dashes
  std::string_view file_name;  ///< under --out
  std::string_view help;
  std::string (*render)(const report::Report&);
};

/// Every format but the JSON report itself.
std::span<const Format> formats();

/// Workflow commands for the report's findings, the gravest first and within GitHub's limits.
std::string github_annotations(const report::Report& report);

/// `text`, changed just enough that no line of it can act as a GitHub workflow command or a GitLab section.
std::string disarm(std::string_view text);

// The functions behind formats(), one file each.
std::string to_junit(const report::Report& report);
std::string to_sarif(const report::Report& report);
std::string to_markdown(const report::Report& report);
std::string to_html(const report::Report& report);
std::string to_codequality(const report::Report& report);
std::string to_metrics(const report::Report& report);

}  // namespace holdfast::writers
