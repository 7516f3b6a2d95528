// JUnit XML, which has no standard: each rule here follows what some real runner writes.
#include <algorithm>

#include <fmt/format.h>
#include <pugixml.hpp>

#include "engine/base/text.hpp"
#include "engine/testing/reports/formats.hpp"

namespace holdfast::testreports {
namespace {

/// Each tag costs the parser about 100 bytes, however short it is.
constexpr std::size_t tag_limit = 8'000'000;

std::string_view attribute(pugi::xml_node node, const char* name) { return node.attribute(name).value(); }

pugi::xml_node either_child(pugi::xml_node node, const char* first, const char* second) {
  return node.child(first) ? node.child(first) : node.child(second);
}

std::string text_of(pugi::xml_node node) {
  std::string text;
  for (const auto child : node.children()) text += child.value();
  return text;
}

Place place_of(pugi::xml_node node) {
  return {.file = std::string(attribute(node, "file")), .line = std::max(0, node.attribute("line").as_int())};
}

void read_failure(Case& test, pugi::xml_node node, pugi::xml_node failure) {
  std::string output = text_of(failure) + text_of(failure.child("stackTrace"));
  if (trim(output).empty()) output = text_of(node.child("system-out")) + text_of(node.child("system-err"));
  // A message that only repeats the output is no summary of it.
  const auto stated = attribute(failure, "message");
  describe_failure(test, trim(stated) == trim(output) ? "" : stated, output);
  if (test.place.file.empty()) test.place = place_of(failure);
  test.failed = 1;
  const bool from_ctest = attribute(node, "status") == "fail";
  test.crashed = (from_ctest && means_crash(stated)) || means_crash(attribute(failure, "type"));
}

/// Catch2 writes a test that was allowed to fail as skipped, beside its failures.
bool was_allowed_to_fail(pugi::xml_node node) {
  return attribute(node.child("skipped"), "message").ends_with("tagged with !mayfail");
}

/// CTest's console counts a test that could not run as a failure, and its report as a skip.
bool could_not_run(const Case& test, pugi::xml_node node) {
  const auto reason = attribute(node.child("skipped"), "message");
  if (is_any(reason, "Unable to find executable", "Fixture dependency failed", "Required Files Missing"))
    return true;
  const bool from_ctest = attribute(node, "status") == "notrun" && !node.attribute("result") &&
                          (test.group.empty() || test.group == test.name);
  return from_ctest && !reason.empty() && !reason.starts_with("SKIP_") && reason != "Disabled";
}

/// Whether a case that passed says, with no element for the attempt, that it had to be tried again.
bool is_marked_as_retried(pugi::xml_node node) {
  return node.attribute("flaky").as_bool() || node.child("flaky") ||
         node.attribute("attempts").as_int() > 1 || node.attribute("retries").as_int() > 0 ||
         node.attribute("reruns").as_int() > 0;
}

void read_result(Case& test, pugi::xml_node node) {
  const auto skip = node.child("skipped");
  const auto failure = either_child(node, "failure", "error");
  const auto attempt = either_child(node, "flakyFailure", "flakyError");
  const auto status = attribute(node, "status");
  if (attribute(skip, "type") == "todo" || was_allowed_to_fail(node)) {
    test.skipped = 1;
    return;
  }
  if (attribute(failure, "type") == "flaky failure") {
    // nextest was told to fail the run for a test that passed only on a retry.
    read_failure(test, node, attempt ? attempt : failure);
    test.passed = 1;
    test.repeatable = true;
  } else if (failure || could_not_run(test, node) || is_any(status, "fail", "failed", "error", "errored")) {
    read_failure(test, node, failure ? failure : skip);
  } else if (skip || is_any(status, "notrun", "disabled", "skipped") ||
             is_any(attribute(node, "result"), "skipped", "suppressed")) {
    test.skipped = 1;
  } else {
    if (const auto rerun = attempt ? attempt : either_child(node, "rerunFailure", "rerunError")) {
      read_failure(test, node, rerun);
    } else if (is_marked_as_retried(node)) {
      describe_failure(test, unknown_attempt, text_of(node.child("flaky")));
      test.failed = 1;
    }
    test.passed = 1;
  }
}

/// The most that a header may count for this case, as runners count failed tests, assertions or attempts.
long long failures_shown_by(pugi::xml_node node, const Case& test) {
  if (!node.first_child()) return test.failed;
  if (was_allowed_to_fail(node)) return 0;
  const auto elements = std::ranges::count_if(node, [](pugi::xml_node child) {
    return is_any(child.name(), "failure", "error", "flakyFailure", "flakyError", "rerunFailure",
                  "rerunError");
  });
  return std::max<long long>(elements, test.failed);
}

long long failures_declared_by(pugi::xml_node suite) {
  const long long failures = suite.attribute("failures").as_int(),
                  errors = suite.attribute("errors").as_int();
  // Some runners write one count under both names.
  return std::max<long long>(failures == errors ? failures : failures + errors,
                             suite.attribute("flakes").as_int());
}

struct Suite {
  std::string outer{};  ///< the path of the suites around it
  std::string name{};
  bool stressed = false;
};

/// Leaves out what repeats or is the same for every test, so that ids read as the runner's own names do.
std::string identify(const Case& test, const Suite& suite, bool has_status) {
  const std::string& group = test.group;
  const bool from_ctest = has_status && group == test.name;
  const bool suite_is_implied = from_ctest || is_any(suite.name, "pytest") || group == suite.name ||
                                (group.starts_with(suite.name) && group[suite.name.size()] == '.');
  // Node gives every test the class "test".
  const bool group_is_implied = group.empty() || is_any(group, "test") || group == test.name;
  const std::string path = suite_is_implied && (from_ctest || !group_is_implied || suite.name == "pytest")
                               ? suite.outer
                               : nested(suite.outer, suite.name);
  return nested(path, group_is_implied ? test.name : group + "." + test.name);
}

Case read_case(pugi::xml_node node, const Suite& suite, int position) {
  Case test{.name = std::string(attribute(node, "name")),
            .group = std::string(attribute(node, "classname")),
            .seconds = node.attribute("time").as_double(),
            .place = place_of(node),
            .repeatable = suite.stressed};
  if (test.name.empty()) test.name = fmt::format("case {}", position);
  test.id = identify(test, suite, !attribute(node, "status").empty());
  read_result(test, node);
  return test;
}

Suite enter(const Suite& around, std::string_view name) {
  const auto stress = name.rfind("@stress-");
  return {.outer = nested(around.outer, around.name),
          .name = shorten(name.substr(0, stress), name_limit),
          .stressed = around.stressed || stress != std::string_view::npos};
}

/// Returns how many failures `parent` shows or has been blamed for.
long long read_children(pugi::xml_node parent, const Suite& suite, Report& report) {
  int position = 0;
  long long shown = 0;
  for (const auto node : parent.children()) {
    if (node.type() != pugi::node_element) continue;
    enforce_limits(report.cases.size() + 1, 0);
    const std::string_view tag = node.name();
    if (tag == "testcase") {
      shown += failures_shown_by(node, report.cases.emplace_back(read_case(node, suite, ++position)));
      // pytest lists a test that failed once more if its teardown fails too.
      const std::size_t count = report.cases.size();
      if (count > 1 && report.cases[count - 1].failed > 0 && report.cases[count - 2].failed > 0 &&
          report.cases[count - 1].id == report.cases[count - 2].id &&
          attribute(node.child("error"), "message").starts_with("failed on teardown"))
        report.cases.pop_back();
    } else if (tag == "failure" || tag == "error") {
      Case hook;
      describe_failure(hook, attribute(node, "message"), text_of(node));
      report.stray_failures.push_back(fmt::format("the suite {} failed: {}", suite.name, hook.message));
      ++shown;
    } else {
      shown +=
          read_children(node, tag == "testsuite" ? enter(suite, attribute(node, "name")) : suite, report);
    }
  }
  const long long declared =
      is_any(parent.name(), "testsuite", "testsuites") ? failures_declared_by(parent) : 0;
  if (declared <= shown) return shown;
  ++report.header_failures;
  report.stray_failures.push_back(fmt::format("the header of {} counts {}, but its cases show {}",
                                              suite.name.empty() ? "the report" : "the suite " + suite.name,
                                              plural(declared, "failure"), shown));
  return declared;
}

Defect parse_defect(std::string_view text, const pugi::xml_parse_result& parsed) {
  if (!ends_with_any(trim(text), "</testsuites>", "</testsuite>")) {
    return {Flaw::cut_off, "the report is cut off before its last tag"};
  }
  const auto before = text.substr(0, static_cast<std::size_t>(parsed.offset));
  return {Flaw::unreadable, fmt::format("the report is not well-formed XML at line {}: {}",
                                        std::ranges::count(before, '\n') + 1, parsed.description())};
}

}  // namespace

std::optional<Report> read_printed_junit(std::string_view text) {
  const auto content = trim(text);
  const bool is_junit = content.starts_with("<testsuite") ||
                        (content.starts_with("<?xml") && contains(content.substr(0, 1000), "<testsuite"));
  return is_junit ? std::optional(read_junit(text)) : std::nullopt;
}

Report read_junit(std::string_view text) {
  if (static_cast<std::size_t>(std::ranges::count(text, '<')) > tag_limit) {
    throw Error(fmt::format("the report has more than {} tags", tag_limit));
  }
  // XML has no NUL and the parser stops at one, but runners copy whatever a test printed. UTF-16 is full of
  // them.
  std::string mended;
  if (text.starts_with('<') && text.find('\0') != std::string_view::npos && text.find('\0') > 1) {
    mended = replace_all(text, std::string_view("\0", 1), " ");
    text = mended;
  }
  pugi::xml_document document;
  const auto parsed =
      document.load_buffer(text.data(), text.size(), pugi::parse_default & ~pugi::parse_wconv_attribute);
  if (!parsed) return {.defects = {parse_defect(text, parsed)}};
  // The library's searches recurse, as does ours, so this comes before any of them.
  struct DepthLimit : pugi::xml_tree_walker {
    bool for_each(pugi::xml_node& node) override {
      if (node.type() == pugi::node_element) enforce_limits(0, static_cast<std::size_t>(depth()));
      return true;
    }
  } limit;
  document.traverse(limit);
  Report report;
  read_children(document, {}, report);
  return report;
}

}  // namespace holdfast::testreports
