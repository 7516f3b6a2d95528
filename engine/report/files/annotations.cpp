// What holdfast says to a CI runner through its log, and what it keeps subjects from saying.
#include <algorithm>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/report/files/issues.hpp"
#include "engine/report/writers/formats.hpp"

namespace holdfast::writers {
namespace {

/// GitHub shows this many annotations of each level for a step, and drops the rest.
constexpr std::size_t annotations_shown = 10;
/// Under GitHub's 4096 UTF-16 units, past which it would cut off the next step.
constexpr std::size_t annotation_bytes = 3500;

std::string command_data(std::string_view text) {
  return replace_all(replace_all(disarm(printable(text)), "%", "%25"), "\n", "%0A");
}

std::string command_property(std::string_view text) {
  return replace_all(replace_all(command_data(text), ":", "%3A"), ",", "%2C");
}

std::string annotation(const Issue& issue) {
  std::string place;
  if (!issue.place.file.empty()) {
    place = fmt::format("file={},", command_property(issue.place.file));
    if (issue.place.line > 0) place += fmt::format("line={},", issue.place.line);
    if (issue.place.line > 0 && issue.place.column > 0) place += fmt::format("col={},", issue.place.column);
  }
  const auto title = fmt::format("{}: {}", shorten(issue.check->name, 150), issue.finding->rule);
  return fmt::format("::{} {}title={}::{}\n", name_of(issue.level), place, command_property(title),
                     command_data(explain(*issue.finding, annotation_bytes)));
}

/// As many of one level's issues as fit in `room`; the last line counts the others.
std::string annotations_of(const std::vector<Issue>& issues, report::Level level, std::size_t room) {
  const auto has_level = [level](const Issue& issue) { return issue.level == level; };
  const auto count = static_cast<std::size_t>(std::ranges::count_if(issues, has_level));
  const std::size_t shown = count <= room ? count : room - 1;
  std::string text;
  auto issue = std::ranges::find_if(issues, has_level);
  for (std::size_t i = 0; i < shown; ++i) text += annotation(*issue++);
  if (shown == count) return text;
  return text + fmt::format("::{0} title=holdfast::{1} more {0}s are in the log and the reports.\n",
                            name_of(level), count - shown);
}

}  // namespace

// Notes are left out: a green run has them too, and marks on every pull request teach people to look away.
std::string github_annotations(const report::Report& report) {
  const auto issues = ranked_issues(report);
  const std::string incomplete =
      report.complete ? "" : "::error title=holdfast::The report is incomplete: not everything was run.\n";
  return incomplete +
         annotations_of(issues, report::Level::error, annotations_shown - (report.complete ? 0 : 1)) +
         annotations_of(issues, report::Level::warning, annotations_shown);
}

std::string disarm(std::string_view text) {
  std::string result;
  // The runner ends a line at CR too, and trims every Unicode space before it looks for "::".
  bool line_is_blank = true;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    const auto before = text.substr(0, at);
    const bool legacy_command = c == '[' && before.ends_with("##");
    const bool section = c == ':' && (before.ends_with("section_start") || before.ends_with("section_end"));
    if (legacy_command || section) result += ' ';
    result += c;
    if (line_is_blank && text.substr(at).starts_with("::")) result += ' ';
    line_is_blank = c == '\n' || c == '\r' || (line_is_blank && (c <= ' ' || c > '~'));
  }
  return result;
}

}  // namespace holdfast::writers
