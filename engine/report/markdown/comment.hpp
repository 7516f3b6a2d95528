#pragma once

#include <string>
#include <string_view>

namespace holdfast::writers {

/// A Markdown summary, made fit for a comment: within GitHub's size limit with nothing left open, and with no
/// line that GitLab or a bot could take for a command. The last line says where it came from.
std::string to_comment(std::string_view summary, const std::string& name, const std::string& commit,
                       const std::string& link);

/// The summary of a job that failed before it had a report.
std::string summary_of_no_report();

}  // namespace holdfast::writers
