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
  const auto issues = ranked_issues(report);
  const auto prints = fingerprints(issues);
  Json entries = Json::array();
  for (std::size_t i = 0; i < issues.size(); ++i) {
    const auto& issue = issues[i];
    const auto place = anchored(issue);
    entries.push_back(
        {{"description", single_line(fmt::format("{}: {}", issue.check->name, issue.finding->message), 1000)},
         {"check_name", issue.finding->rule},
         {"fingerprint", prints[i]},
         {"severity", severities.at(static_cast<std::size_t>(issue.level))},
         {"location", {{"path", place.file}, {"lines", {{"begin", place.line}}}}}});
  }
  return dump_json(entries);
}

}  // namespace holdfast::writers
