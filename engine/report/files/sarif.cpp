// SARIF 2.1.0 as GitHub code scanning takes it. It sets no `automationDetails`, which would override the
// upload's category.
#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "engine/base/json.hpp"
#include "engine/base/text.hpp"
#include "engine/report/files/issues.hpp"
#include "engine/report/writers/escape.hpp"
#include "engine/report/writers/formats.hpp"

namespace holdfast::writers {
namespace {

/// As many as GitHub and GitLab keep of a run.
constexpr std::size_t sarif_results_kept = 5000;

/// In a SARIF message, braces mark a placeholder and "[text](target)" is a link.
Json sarif_message(std::string_view text) {
  return {{"text", replace_all(replace_all(replace_all(text, "{", "{{"), "}", "}}"), "](", "] (")}};
}

bool plain_in_uri(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || is_among(c, "-._~/");
}

Json sarif_location(const Place& place) {
  Json physical;
  physical["artifactLocation"]["uri"] = percent_encode(place.file, plain_in_uri);
  physical["region"] = {
      {"startLine", place.line}, {"startColumn", std::max(place.column, 1)}, {"endLine", place.line}};
  return {{"physicalLocation", physical}};
}

Json sarif_rule(const report::Finding& finding) {
  const auto about = sarif_message(single_line(finding.about.empty() ? finding.rule : finding.about, 500));
  return {{"id", finding.rule}, {"shortDescription", about}, {"fullDescription", about}, {"help", about}};
}

Json sarif_result(const Issue& issue, std::size_t rule_index) {
  // GitLab takes 2,048 characters.
  const auto text = fmt::format("{}: {}", single_line(issue.check->name, 150), explain(*issue.finding, 1500));
  return {{"ruleId", issue.finding->rule},
          {"ruleIndex", rule_index},
          {"level", std::string(name_of(issue.level))},
          {"message", sarif_message(text)},
          {"locations", Json::array({sarif_location(anchored(issue))})},
          // GitHub reads only the second. Left to it, findings on one line would be one alert.
          {"partialFingerprints",
           {{"holdfastFinding/v1", issue.fingerprint}, {"primaryLocationLineHash", issue.fingerprint}}}};
}

Json sarif_invocation(const report::Report& report, std::size_t left_out) {
  Json invocation{{"executionSuccessful", report.complete}};
  const auto notify = [&](const char* level, std::string_view text) {
    invocation["toolExecutionNotifications"].push_back({{"level", level}, {"message", sarif_message(text)}});
  };
  if (!report.complete) notify("error", "The results are incomplete: not everything was run.");
  if (left_out > 0) notify("warning", fmt::format("{} more findings are only in the JSON report.", left_out));
  return invocation;
}

}  // namespace

std::string to_sarif(const report::Report& report) {
  const auto issues = ranked_issues(report);
  const auto kept = std::min(issues.size(), sarif_results_kept);
  Json rules = Json::array();
  Json results = Json::array();
  std::map<std::string_view, std::size_t> rule_indexes;
  for (std::size_t i = 0; i < kept; ++i) {
    const auto [rule, is_new] = rule_indexes.emplace(issues[i].finding->rule, rules.size());
    if (is_new) rules.push_back(sarif_rule(*issues[i].finding));
    results.push_back(sarif_result(issues[i], rule->second));
  }

  Json run;
  run["tool"]["driver"] = {{"name", "holdfast"}, {"version", report.version}, {"rules", std::move(rules)}};
  run["invocations"].push_back(sarif_invocation(report, issues.size() - kept));
  run["columnKind"] = "unicodeCodePoints";
  run["results"] = std::move(results);
  Json log{{"$schema",
            "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"},
           {"version", "2.1.0"}};
  log["runs"].push_back(std::move(run));
  return dump_json(log);
}

}  // namespace holdfast::writers
