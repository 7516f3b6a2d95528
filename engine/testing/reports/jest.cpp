// The JSON of `jest --json`, which Vitest and holdfast's helpers for other runners write too.
#include <map>
#include <tuple>

#include <fmt/format.h>

#include "engine/base/json.hpp"
#include "engine/base/text.hpp"
#include "engine/testing/reports/formats.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::testreports {
namespace {

Case read_assertion(const Json& result, const std::string& file) {
  std::vector<std::string> titles = result.value("ancestorTitles", std::vector<std::string>{});
  std::erase(titles, "");
  titles.push_back(result.at("title"));
  Case test{.name = join(titles, suite_separator), .group = file, .place = {.file = file}};
  test.id = nested(file, test.name);
  if (const auto location = result.find("location"); location != result.end() && location->is_object())
    test.place.line = std::max(0, location->value("line", 0));
  if (const auto time = result.find("duration"); time != result.end() && time->is_number())
    test.seconds = time->get<double>() / 1000;

  std::string messages;
  for (const char* key : {"failureMessages", "retryReasons"}) {
    for (const auto& message : result.value(key, Json::array()))
      messages += message.is_string() ? message.get<std::string>() + "\n" : "";
  }
  const std::string status = result.at("status");
  test.passed = status == "passed" ? 1 : 0;
  test.skipped = is_any(status, "pending", "skipped", "todo", "disabled") ? 1 : 0;
  const bool was_retried = test.passed > 0 && (!messages.empty() || result.value("invocations", 1) > 1);
  if (test.passed + test.skipped > 0 && !was_retried) return test;
  test.failed = 1;
  describe_failure(test, messages.empty() && was_retried ? unknown_attempt : "", strip_ansi(messages));
  return test;
}

/// Each project that runs a file lists it again, unnamed and in any order. So its tests are one, which fails
/// if any project's does.
void join_projects(std::vector<Case>& cases, std::size_t first,
                   std::map<std::string, std::vector<std::size_t>>& earlier) {
  std::map<std::string, std::size_t> namesakes;
  std::size_t end = first;
  for (std::size_t at = first; at < cases.size(); ++at) {
    auto& places = earlier[cases[at].id];
    const std::size_t rank = namesakes[cases[at].id]++;
    if (rank == places.size()) places.push_back(end++);
    Case& kept = cases[places[rank]];
    const auto gravity = [](const Case& test) {
      return std::tuple(test.failed, test.failed - test.passed != 0, test.passed);
    };
    if (places[rank] != at && (places[rank] >= first || gravity(cases[at]) > gravity(kept)))
      kept = std::move(cases[at]);
  }
  cases.resize(end);
}

void read_test_file(const Json& results, Report& report) {
  const std::string file = results.at("name");
  bool has_failed_test = false;
  for (const auto& result : results.at("assertionResults")) {
    enforce_limits(report.cases.size() + 1, 0);
    const Case& test = report.cases.emplace_back(read_assertion(result, file));
    has_failed_test |= test.failed > test.passed;
  }
  if (has_failed_test || results.value("status", "") != "failed") return;
  Case whole;
  describe_failure(whole, "",
                   replace_all(strip_ansi(results.value("message", "")), "● Test suite failed to run", ""));
  report.stray_failures.push_back(fmt::format("{} failed outside its tests: {}", file, whole.message));
}

}  // namespace

std::optional<Report> read_jest(std::string_view text) {
  static const Regex start(R"re(^\s*\{\s*"(?:num\w+|testResults)"\s*:)re");
  if (!start.found_in(text.substr(0, 200)) || !contains(text, "\"testResults\"")) return std::nullopt;
  const auto json = parse_json(text);
  if (!json) {
    const Flaw flaw = trim(text).ends_with('}') ? Flaw::unreadable : Flaw::cut_off;
    return Report{.defects = {{flaw, "the report is not whole JSON: " + json.error()}}};
  }
  Report report;
  try {
    std::map<std::string, int> listings;
    for (const auto& file : json->at("testResults")) ++listings[file.at("name").get<std::string>()];
    std::map<std::string, std::vector<std::size_t>> places;
    for (const auto& file : json->at("testResults")) {
      const std::size_t first = report.cases.size();
      read_test_file(file, report);
      if (listings[file.at("name").get<std::string>()] > 1) join_projects(report.cases, first, places);
    }
    // A hook that fails beside a failed test shows only in this count.
    const int crashed_files = json->value("numRuntimeErrorTestSuites", 0);
    if (std::cmp_greater(crashed_files, report.stray_failures.size()))
      report.stray_failures.push_back(plural(crashed_files, "file") + " failed outside any test");
    if (json->value("wasInterrupted", false))
      report.defects.push_back({Flaw::incomplete, "the runner was interrupted"});
  } catch (const Json::exception& error) {
    report.defects.push_back(
        {Flaw::unreadable, fmt::format("the report is not laid out as Jest's: {}", error.what())});
  }
  return report;
}

}  // namespace holdfast::testreports
