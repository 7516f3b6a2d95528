// GitLab's Code Quality report. GitLab stops reading, silently, at an entry that lacks any of these keys.
#include <array>

#include <fmt/format.h>

#include "engine/base/json.hpp"
#include "engine/report/files/issues.hpp"
#include "engine/report/writers/escape.hpp"
#include "engine/report/writers/formats.hpp"

namespace holdfast::writers {

std::string to_codequality(const report::Report& report) {
  constexpr std::array severities{"info", "minor", "major"};
  Json entries = Json::array();
  for (const auto& issue : ranked_issues(report)) {
    const auto place = anchored(issue);
    entries.push_back(
        {{"description", single_line(fmt::format("{}: {}", issue.check->name, issue.finding->message), 1000)},
         {"check_name", issue.finding->rule},
         {"fingerprint", issue.fingerprint},
         {"severity", severities.at(static_cast<std::size_t>(issue.level))},
         {"location", {{"path", place.file}, {"lines", {{"begin", place.line}}}}}});
  }
  return dump_json(entries);
}

}  // namespace holdfast::writers
