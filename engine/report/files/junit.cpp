// JUnit XML that fits Jenkins' junit-10.xsd. That schema has no `file` on a case, so places go in the text.
#include <algorithm>
#include <array>
#include <map>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/report/files/issues.hpp"
#include "engine/report/writers/escape.hpp"
#include "engine/report/writers/formats.hpp"
#include "engine/report/writers/wording.hpp"

namespace holdfast::writers {
namespace junit {
namespace {

using report::Verdict;

/// GitLab refuses a file of 30 MB. Past this size only the checks' own cases are still written.
constexpr std::size_t size_budget = 20'000'000;
constexpr std::size_t findings_in_a_case = 20;

enum class Status { passed, failure, error, skipped };

struct Case {
  std::string name{};
  Status status = Status::passed;
  std::string text{};  ///< its first line is the message
  std::string type{};  ///< never subjects' text: GitLab's reader takes "yaml" or "file" as an instruction
  bool flaky = false;
  double seconds = 0;
  std::string file{};
};

/// What did not hold but does not fail the gate is skipped: that is not green, and GitLab shows its text.
Status status_of(Verdict verdict, const report::CheckResult& check) {
  if (verdict == Verdict::held) return Status::passed;
  const bool fails =
      check.fails_gate() && verdict >= (check.strict ? Verdict::inconclusive : Verdict::untrusted);
  return !fails ? Status::skipped : verdict == Verdict::broken ? Status::failure : Status::error;
}

std::string attribute(std::string_view text) { return escape_markup(single_line(text, 1000)); }

/// GitLab drops `message` from an element that has text, so the text says it again.
std::string element(std::string_view tag, const Case& item) {
  const auto type = tag == "skipped" ? "" : fmt::format(R"( type="{}")", item.type);
  const auto text = escape_markup(item.text);
  return fmt::format("      <{0}{1} message=\"{2}\">{3}</{0}>\n", tag, type,
                     attribute(std::string_view(item.text).substr(0, item.text.find('\n'))),
                     tag == "flakyFailure" ? fmt::format("<stackTrace>{}</stackTrace>", text) : text);
}

class Suite {
 public:
  void add(std::string_view classname, const Case& item) {
    constexpr std::array tags{"", "failure", "error", "skipped"};
    const auto status = static_cast<std::size_t>(item.status);
    ++counts_.at(status);
    seconds_ += item.seconds;
    std::string inner = item.status == Status::passed ? "" : element(tags.at(status), item);
    if (item.flaky) inner += element("flakyFailure", item);
    if (inner.empty() && !item.text.empty()) {
      // Readers take "[[ATTACHMENT|path]]" in the output as a file to link to.
      inner = fmt::format("      <system-out>{}</system-out>\n",
                          escape_markup(replace_all(printable(item.text), "[[ATTACHMENT", "[ [ATTACHMENT")));
    }
    body_ += fmt::format(R"(    <testcase classname="{}" name="{}" time="{:.3f}")", attribute(classname),
                         attribute(item.name), item.seconds);
    if (!item.file.empty()) body_ += fmt::format(R"( file="{}")", attribute(item.file));
    body_ += inner.empty() ? "/>\n" : fmt::format(">\n{}    </testcase>\n", inner);
  }

  /// Takes in another suite as a child.
  void nest(std::string_view name, const Suite& suite) {
    for (std::size_t i = 0; i < counts_.size(); ++i) counts_.at(i) += suite.counts_.at(i);
    seconds_ += suite.seconds_;
    body_ += fmt::format("  <testsuite name=\"{}\" {} skipped=\"{}\">\n{}  </testsuite>\n", attribute(name),
                         suite.totals(), suite.counts_[3], suite.body_);
  }

  std::string totals() const {
    return fmt::format(R"(tests="{}" failures="{}" errors="{}" time="{:.3f}")",
                       counts_[0] + counts_[1] + counts_[2] + counts_[3], counts_[1], counts_[2], seconds_);
  }
  const std::string& body() const { return body_; }

 private:
  std::array<std::size_t, 4> counts_{};  ///< by Status
  double seconds_ = 0;
  std::string body_;
};

std::string describe(const std::vector<const report::Finding*>& findings) {
  std::string text;
  for (const auto* finding : wording::first_of(findings, findings_in_a_case)) {
    const auto where = wording::location(finding->place);
    text += fmt::format("\n\n{}{}{} [{}]: {}", where, where.empty() ? "" : ": ", name_of(finding->level),
                        finding->rule, explain(*finding, 4000));
  }
  if (findings.size() <= findings_in_a_case) return text;
  return text +
         fmt::format("\n\n{} more findings are in the JSON report.", findings.size() - findings_in_a_case);
}

Case case_of(const report::CheckResult& check) {
  Case item{.name = check.name,
            .status = status_of(check.verdict, check),
            .text = fmt::format("{}: {}", wording::standing(check), single_line(check.summary, 1000)),
            .type = std::string(name_of(check.verdict)),
            .seconds = check.duration_ms > 0 ? check.duration_ms / 1000 : 0};
  item.text += describe(wording::gravest_first(check.findings));
  if (!check.next.empty()) item.text += fmt::format("\n\nNext: {}", shorten(check.next, 2000));
  return item;
}

Case case_of(const report::Number& number, Verdict verdict, const report::CheckResult& check) {
  Case item{
      .name = number.name,
      .status = status_of(verdict, check),
      .text = fmt::format("{}: median {}", name_of(verdict), wording::quantity(number.median, number.unit)),
      .type = std::string(name_of(verdict))};
  if (const auto& comparison = number.comparison) {
    item.text +=
        fmt::format(", {} ({})", wording::change(comparison->change), wording::interval(*comparison));
  }
  if (!number.promise.empty()) item.text += fmt::format("; promised: {}", number.promise);
  return item;
}

Case case_of(const report::Test& test, const report::CheckResult& check) {
  Case item{.name = test.id,
            .type = test.is_flaky() ? "flaky" : "broken",
            .flaky = test.is_flaky(),
            .seconds = test.duration_ms.value_or(0) / 1000,
            .file = test.place.file};
  if (!wording::troubled(test)) {
    if (test.passed > 0) return item;
    item.status = Status::skipped;
    item.text =
        test.change == report::TestChange::removed ? "removed by this change" : "skipped in every run";
    return item;
  }
  const bool is_undecided = test.verdict == Verdict::inconclusive && !check.strict;
  const bool fails = check.fails_gate() && !test.excused && !is_undecided;
  const std::string standing = wording::test_standing(test);
  item.status = fails ? Status::failure : item.flaky ? Status::passed : Status::skipped;
  item.text =
      fmt::format("{}: {}{}", test.result, wording::failures(test), standing.empty() ? "" : ", " + standing);
  if (!test.message.empty()) item.text += fmt::format("\n{}", shorten(test.message, 2000));
  return item;
}

Suite suite_of(const report::CheckResult& check, std::size_t room) {
  std::map<std::string_view, std::vector<const report::Finding*>> about;
  for (const auto& finding : check.findings) about[finding.subject].push_back(&finding);

  Suite suite;
  suite.add("holdfast", case_of(check));
  const auto classname = fmt::format("holdfast.{}", check.name);
  std::size_t left_out = 0;
  const auto add = [&](Case item) {
    if (const auto found = about.find(item.name); found != about.end()) item.text += describe(found->second);
    if (suite.body().size() < room) {
      suite.add(classname, item);
    } else {
      ++left_out;
    }
  };
  for (const auto* number : wording::gravest_first(check.numbers)) {
    if (number->verdict) add(case_of(*number, *number->verdict, check));
  }
  for (const auto* test : wording::gravest_first(check.tests)) add(case_of(*test, check));
  if (left_out > 0) {
    suite.add(classname,
              {"(left out)", Status::skipped,
               fmt::format("{} more cases are only in the JSON report, to keep this file readable by GitLab",
                           left_out)});
  }
  return suite;
}

}  // namespace
}  // namespace junit

std::string to_junit(const report::Report& report) {
  junit::Suite all;
  for (const auto* check : wording::gravest_first(report.checks)) {
    const auto room = junit::size_budget - std::min(junit::size_budget, all.body().size());
    all.nest(check->name, junit::suite_of(*check, room));
  }
  // A report that fails must not read as all green.
  const bool explained = std::ranges::any_of(report.checks, &report::CheckResult::fails_gate);
  if (!report.complete || (exit_code(report) != 0 && !explained)) {
    junit::Suite whole;
    whole.add("holdfast",
              {"(the whole run)", junit::Status::error, wording::outcome(report).sentence, "untrusted"});
    all.nest("holdfast", whole);
  }
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"holdfast\" {}>\n{}</testsuites>\n",
      all.totals(), all.body());
}

}  // namespace holdfast::writers
