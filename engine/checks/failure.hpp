#pragma once

#include <algorithm>
#include <string_view>

#include <holdfast/report/model.hpp>

namespace holdfast::checks {

/// Raises a finding from text whose first line is the cause, and whose other lines are the end of a log.
inline report::Finding& raise_with_log(report::Check& result, const report::Rule& rule,
                                       std::string_view text) {
  const auto line_end = std::min(text.find('\n'), text.size());
  report::Finding& finding = result.raise(rule, std::string(text.substr(0, line_end)));
  finding.detail = text.substr(std::min(line_end + 1, text.size()));
  return finding;
}

}  // namespace holdfast::checks
