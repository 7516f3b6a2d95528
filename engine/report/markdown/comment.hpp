#pragma once

#include <string>
#include <string_view>

namespace holdfast::writers {

/// What the last line of a comment says of where it came from.
struct CommentSource {
  std::string name{};
  std::string commit{};
  std::string link{};
};

/// A Markdown summary, made fit for a comment: within GitHub's size limit with nothing left open, and with no
/// line that GitLab or a bot could take for a command.
std::string to_comment(std::string_view summary, const CommentSource& source);

/// The summary of a job that failed before it had a report.
std::string summary_of_no_report();

}  // namespace holdfast::writers
