#include "engine/report/writers/formats.hpp"

#include <algorithm>
#include <limits>

#include <fmt/format.h>

#include "engine/base/json.hpp"
#include "engine/base/random.hpp"
#include "engine/base/text.hpp"
#include "support/catch.hpp"

using namespace holdfast;
using report::Verdict;

namespace {

constexpr report::Rule breaking{"too-slow", report::Effect::broken, "It was too slow."};
constexpr report::Rule doubting{"undecided", report::Effect::inconclusive, "The budget ended first."};
constexpr report::Rule distrusting{"nothing-read", report::Effect::untrusted, "Nothing was read."};
constexpr report::Rule noting{"new-number", report::Effect::note, "It is new."};

report::CheckResult check_raising(const report::Rule& rule, int times = 1,
                                  const std::string& name = "parser") {
  report::CheckResult check{.name = name, .kind = "bench", .place = {"holdfast.yml", 3, 5}};
  for (int i = 0; i < times; ++i) check.raise(rule, fmt::format("message {}", i));
  return check;
}

report::Report gate_of(const std::vector<report::CheckResult>& checks) {
  return {.version = "1.0.0", .command = "check", .verdict = overall_verdict(checks), .checks = checks};
}

std::size_t occurrences(std::string_view text, std::string_view part) {
  return (text.size() - replace_all(text, part, "").size()) / part.size();
}

}  // namespace

TEST_CASE("disarm breaks every form of command and leaves other text alone", "[writers]") {
  using writers::disarm;
  CHECK(disarm("::error::x") == ": :error::x");
  CHECK(disarm("a\n \t::add-mask::x") == "a\n \t: :add-mask::x");
  CHECK(disarm("a\r::stop-commands::x") == "a\r: :stop-commands::x");
  CHECK(disarm("\u00A0\u3000::error::x") == "\u00A0\u3000: :error::x");
  CHECK(disarm("say ###[error]x") == "say ### [error]x");
  CHECK(disarm("\x1b[0Ksection_end:1:a\r") == "\x1b[0Ksection_end :1:a\r");
  CHECK(disarm("std::vector [1] ## é\n") == "std::vector [1] ## é\n");

  const std::vector<std::string> pieces{":", "::", "#", "[", " ", "\n", "\r", "a"};
  Random random(7);
  for (int round = 0; round < 2000; ++round) {
    std::string text;
    for (int i = 0; i < 8; ++i) text += pieces[random.below(pieces.size())];
    const auto safe = replace_all(disarm(text), "\r", "\n");
    const auto lines = split_lines(safe);
    REQUIRE_FALSE(contains(safe, "##["));
    REQUIRE(std::none_of(lines.begin(), lines.end(), [](auto line) { return trim(line).starts_with("::"); }));
  }
}

TEST_CASE("an annotation is one escaped line, on the finding's place", "[writers]") {
  auto check = check_raising(breaking, 0, "a,b");
  auto& finding = check.raise(breaking, "100% slow");
  finding.place = {"dir: x/a.md", 7, 2};
  finding.detail = "::error::no\r\n";
  finding.next = "run it";
  CHECK(writers::github_annotations(gate_of({check})) ==
        "::error file=dir%3A x/a.md,line=7,col=2,title=a%2Cb%3A too-slow::100%25 slow%0A: :error::no%0ANext: "
        "run it\n");

  check.findings[0].detail = std::string(100'000, 'x');
  const auto cut = writers::github_annotations(gate_of({check}));
  CHECK(cut.size() < 4096);
  CHECK(cut.ends_with("Next: run it\n"));
}

TEST_CASE("annotations keep within ten of a level and still name every check", "[writers]") {
  const auto report = gate_of({check_raising(doubting, 10, "unsure"), check_raising(distrusting, 1, "empty"),
                               check_raising(breaking, 30, "noisy"), check_raising(noting, 1, "fine")});
  const auto text = writers::github_annotations(report);
  const auto lines = split_lines(text);
  REQUIRE(lines.size() == 20);
  CHECK(contains(lines[0], "title=noisy"));
  CHECK(contains(lines[1], "title=empty"));
  CHECK(lines[9] == "::error title=holdfast::22 more errors are in the log and the reports.");
  CHECK(occurrences(text, "::warning file=") == 10);
}

TEST_CASE("every format is red exactly when the check fails the gate", "[writers]") {
  auto check = check_raising(GENERATE(breaking, doubting, distrusting, noting));
  check.required = GENERATE(true, false);
  check.strict = GENERATE(true, false);
  check.numbers = {{.name = "p50", .verdict = check.verdict}};
  const auto report = gate_of({check});
  const bool red = exit_code(report) != 0;
  const auto junit = writers::to_junit(report);
  CHECK(occurrences(junit, "<failure") + occurrences(junit, "<error") == (red ? 2 : 0));
  CHECK(contains(junit, "<failure") == (red && check.verdict == Verdict::broken));
  CHECK(contains(junit, "<skipped") == (!red && check.verdict != Verdict::held));
  CHECK(contains(writers::github_annotations(report), "::error") == red);
  CHECK(contains(writers::to_sarif(report), R"("level": "error")") == red);
  CHECK(contains(writers::to_codequality(report), R"("major")") == red);
  CHECK(contains(writers::to_markdown(report), "The gate fails") == red);
  CHECK(contains(writers::to_html(report), "The gate fails") == red);
}

TEST_CASE("an incomplete report of checks that held does not read as a pass", "[writers]") {
  auto report = gate_of({check_raising(noting)});
  report.complete = false;
  CHECK(contains(writers::to_junit(report), "<error"));
  CHECK(contains(writers::github_annotations(report), "::error"));
  CHECK(contains(writers::to_sarif(report), R"("executionSuccessful": false)"));
  CHECK(writers::to_markdown(report).starts_with("## ⛔ holdfast: incomplete"));
  CHECK(contains(writers::to_html(report), "<title>holdfast: incomplete"));
}

TEST_CASE("a flaky test is a JUnit failure unless quarantine excuses it", "[writers]") {
  const bool excused = GENERATE(true, false);
  auto check = check_raising(breaking);
  check.tests = {
      {.id = "A.b", .result = "FLAKY", .passed = 3, .failed = 1, .excused = excused, .message = "boom"}};
  const auto junit = writers::to_junit(gate_of({check}));
  CHECK(occurrences(junit, "<flakyFailure") == 1);
  CHECK(occurrences(junit, "<failure") == (excused ? 1 : 2));
}

TEST_CASE("backticks in a next step mark code, unless they may be part of a quoted name", "[writers]") {
  auto check = check_raising(breaking);
  check.next = "run `a <b>` now";
  CHECK(contains(writers::to_markdown(gate_of({check})), "**Next:** run `a <b>` now"));
  CHECK(contains(writers::to_html(gate_of({check})), "run <code>a &lt;b&gt;</code> now"));
  check.next = "holdfast why unit 'reads `x`'";
  CHECK(contains(writers::to_markdown(gate_of({check})), R"('reads \`x\`')"));
  CHECK(contains(writers::to_html(gate_of({check})), "'reads `x`'"));
}

TEST_CASE("SARIF results always have a place inside the repository", "[writers]") {
  auto check = check_raising(breaking);
  const auto place_given = [&](const Place& finding, const Place& own) {
    check.findings[0].place = finding;
    check.place = own;
    const auto log = Json::parse(writers::to_sarif(gate_of({check})));
    const auto& where = log["runs"][0]["results"][0]["locations"][0]["physicalLocation"];
    return fmt::format("{}:{}", where["artifactLocation"]["uri"].get<std::string>(),
                       where["region"]["startLine"].get<int>());
  };
  CHECK(place_given({"./é b#.md", 0}, {"holdfast.yml", 3}) == "%C3%A9%20b%23.md:1");
  CHECK(place_given({}, {"holdfast.yml", 3}) == "holdfast.yml:3");
  CHECK(place_given({"/usr/include/a.h", 9}, {"holdfast.yml", 3}) == "holdfast.yml:3");
  CHECK(place_given({}, {}) == "README.md:1");
}

TEST_CASE("fingerprints differ between findings and outlast values and lines", "[writers]") {
  auto check = check_raising(breaking, 2);
  const auto print = [&](std::size_t index) {
    return Json::parse(writers::to_codequality(gate_of({check})))[index]["fingerprint"].dump();
  };
  const auto first = print(0);
  CHECK(print(1) != first);
  check.findings[0].message = "another value";
  check.findings[0].place.line = 99;
  CHECK(print(0) == first);
  check.findings[0].subject = "p95";
  CHECK(print(0) != first);
}

TEST_CASE("a huge report keeps within each platform's limit, and says what it left out", "[writers]") {
  auto check = check_raising(breaking, 5);
  for (auto& finding : check.findings) finding.detail = std::string(3000, 'x');
  const auto markdown = writers::to_markdown(gate_of(std::vector(80, check)));
  CHECK(markdown.size() < 1024 * 1024 * 6 / 10);
  CHECK(contains(markdown, "more checks in the JSON report"));

  const auto sarif = writers::to_sarif(gate_of({check_raising(breaking, 5001)}));
  CHECK(occurrences(sarif, "ruleIndex") == 5000);
  CHECK(contains(sarif, "1 more findings"));

  check.tests.assign(
      1000, {.id = "t", .result = "FLAKY", .passed = 1, .failed = 1, .message = std::string(2000, '"')});
  const auto junit = writers::to_junit(gate_of({check}));
  CHECK(junit.size() < 21'000'000);
  CHECK(contains(junit, "more cases are only in the JSON report"));
}

TEST_CASE("no value makes a plot or a metric that is not a number", "[writers]") {
  using Limits = std::numeric_limits<double>;
  const std::vector<double> values{
      0, -0.0, 1, -3, 1e-310, 1e-289, 9e299, -9e299, Limits::max(), Limits::infinity(), Limits::quiet_NaN()};
  Random random(3);
  const auto any = [&] { return values[random.below(values.size())]; };
  for (int round = 0; round < 300; ++round) {
    auto check = check_raising(breaking);
    check.numbers = {{.name = "n",
                      .median = any(),
                      .min = any(),
                      .max = any(),
                      .spread = any(),
                      .samples = {any(), any()},
                      .min_limit = any(),
                      .max_limit = any(),
                      .comparison = report::Comparison{{any()}, any(), any(), any(), any(), any()}}};
    const auto text = writers::to_html(gate_of({check})) + writers::to_metrics(gate_of({check}));
    for (const char* wrong : {"\"nan", "-nan", "\"inf", "-inf", "} nan", "} inf"})
      REQUIRE_FALSE(contains(text, wrong));
  }
}
