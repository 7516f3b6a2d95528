#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "engine/base/random.hpp"
#include "read.hpp"
#include "support/catch.hpp"

using namespace holdfast;
using namespace holdfast::testing;

namespace {

bool complains(std::string_view text) {
  const auto report = parsed(text);
  return !report.defects.empty() || !report.stray_failures.empty();
}

std::string prefixed(const std::string& prefix, std::string_view text) {
  std::string result;
  for (const auto line : split_lines(text)) result.append(prefix).append(line).append("\n");
  return result;
}

}  // namespace

TEST_CASE("a header's count of failures must be shown by the cases", "[testreports]") {
  const auto with = [](const std::string& counts, const std::string& child) {
    return "<testsuite name='s' " + counts + "><testcase name='t'>" + child + "</testcase></testsuite>";
  };
  CHECK_FALSE(complains(with("errors='0' failures='0'", "")));
  CHECK(parsed(with("errors='1'", "")).stray_failures.at(0) ==
        "the header of the suite s counts 1 failure, but its cases show 0");
  CHECK_FALSE(complains(with("errors='1'", "<error/>")));
  CHECK_FALSE(complains(with("errors='1' failures='1'", "<error/>")));
  CHECK_FALSE(complains(with("failures='2'", "<failure/><failure/>")));
  CHECK(complains(with("failures='2'", "<failure/>")));
  CHECK(complains("<testsuites><testsuite name='failed to load' errors='1'/>" + with("", "") +
                  "</testsuites>"));
  CHECK(complains("<testsuites failures='1'>" + with("", "") + "</testsuites>"));
}

TEST_CASE("an attempt that failed counts, wherever the runner notes it", "[testreports]") {
  for (const std::string mark : {"flaky='true'", "attempts='2'", "retries='1'", "reruns='3'"})
    CHECK(results(suite("<testcase name='t' " + mark + "/>")) == "t=pf");
  for (const std::string mark : {"flaky='false'", "attempts='1'", "retries='0'"})
    CHECK(results(suite("<testcase name='t' " + mark + "/>")) == "t=p");
  CHECK(results(suite("<testcase name='t'><failure type='flaky failure'/><flakyFailure/></testcase>")) ==
        "t=pf");
  CHECK(results(suite("<testcase name='t'><failure type='test failure'/><rerunFailure/></testcase>")) ==
        "t=f");
}

TEST_CASE("a skip is a failure if CTest could not start the test, and a failure a skip if Catch2 allows it",
          "[testreports]") {
  const auto not_run = [](const std::string& reason) {
    return results(
        suite("<testcase name='t' status='notrun'><skipped message='" + reason + "'/></testcase>"));
  };
  CHECK(not_run("Failed to change working directory") == "t=f");
  CHECK(not_run("Missing Configuration") == "t=f");
  CHECK(not_run("SKIP_REGULAR_EXPRESSION_MATCHED") == "t=s");
  CHECK(not_run("Disabled") == "t=s");
  CHECK(results(suite("<testcase name='t'><skipped message='TEST_CASE tagged with !mayfail'/><failure/>"
                      "</testcase>")) == "t=s");
  CHECK(results(suite("<testcase name='t'><skipped message='no disk'/><failure/></testcase>")) == "t=f");
}

TEST_CASE("a NUL that a test printed does not spoil the report", "[testreports]") {
  const std::string printed = std::string("<system-err>a") + '\0' + "b</system-err>";
  CHECK(results(suite("<testcase name='t'>" + printed + "</testcase><testcase name='u'/>")) == "t=p, u=p");
  CHECK(results(suite("<testcase name='t'>" + printed + "<failure/></testcase>")) == "t=f");
}

TEST_CASE("what a Go test printed corrects its events", "[testreports]") {
  const auto run = event("run", "TestA");
  CHECK(results(run + event("output", "TestA", R"(busy--- PASS: TestA (0.01s)\n)") + event("pass", "")) ==
        "p.TestA=p");
  CHECK(results(run + event("output", "TestA", R"(busy--- FAIL: TestA (0.01s)\n)") + event("fail", "")) ==
        "p.TestA=f");
  CHECK(results(run + event("output", "TestA", R"(--- FAIL: TestA (0.01s)\n)") +
                event("output", "TestA", R"(panic: nil map [recovered]\n)") + event("pass", "TestA")) ==
        "p.TestA=f");
}

TEST_CASE("a Go test that fails only through a subtest is marked so", "[testreports]") {
  const auto parent = [](const std::string& own_output) {
    const auto cases = parsed(event("run", "TestA") + event("run", "TestA/b") + event("fail", "TestA/b") +
                              own_output + event("fail", "TestA") + event("fail", ""))
                           .cases;
    return *std::ranges::find(cases, "p.TestA", &testreports::Case::id);
  };
  CHECK(parent("").through_subtests);
  CHECK_FALSE(parent(event("output", "TestA", R"(    a_test.go:4: wrong total\n)")).through_subtests);
}

TEST_CASE("TAP with subtests in braces, or with timings in its names", "[testreports]") {
  const auto braced = [](const std::string& status) {
    return fmt::format(
        "1..1\n{0} 1 - pay.test.js # time=9.10ms {{\n    1..2\n    ok 1 - card # time=2.00ms\n"
        "    {0} 2 - cash # time=3.00ms\n}}\n",
        status);
  };
  CHECK(results(braced("ok")) == "pay.test.js > card=p, pay.test.js > cash=p");
  CHECK_FALSE(complains(braced("ok")));
  CHECK(results(braced("not ok")) == "pay.test.js > card=p, pay.test.js > cash=f");
  CHECK(complains("1..1\nok 1 - pay.test.js # time=9ms {\n    1..2\n    ok 1 - card\n"));
  CHECK(results("1..2\nok 1 - parses {\nok 2 - b\n") == "parses {=p, b=p");

  CHECK(results("1..2\nok 1 boots in 812ms\nnot ok 2 halts in 5ms\n") == "boots=p, halts=f");
  CHECK(results("1..2\nok 1 boots in 812ms\nok 2 halts\n") == "boots in 812ms=p, halts=p");
  CHECK(complains("1..0\nok 1 - stray\n"));
  CHECK(complains(
      "not ok 1 - a\n1..1\n# Error: Test \"x\" generated asynchronous activity after the test ended.\n"));
  CHECK(!complains("not ok 1 - a\n1..1\n# Error: wrong sum\n"));
}

TEST_CASE("prove's lines are no test points", "[testreports]") {
  const auto prove = [](const std::string& second, const std::string& result) {
    return "t/db.t .... \n1..1\nok 1 - opens\nok\nt/http.t .. \n1..1\n" + second +
           "Files=2, Tests=2,  1 wallclock secs\nResult: " + result + "\n";
  };
  const auto good = prove("ok 1 - opens\nok\nAll tests successful.\n", "PASS");
  CHECK(results(good) == "t/db.t > opens=p, t/http.t > opens=p");
  CHECK_FALSE(complains(good));
  CHECK(results(prove("not ok 1 - opens\nFailed 1/1 subtests \n", "FAIL")) ==
        "t/db.t > opens=p, t/http.t > opens=f");
  CHECK(complains(prove("ok 1 - opens\nDubious, test returned 9 (wstat 2304, 0x900)\n", "FAIL")));
  CHECK(flaw(good.substr(0, good.find("All tests"))) == testreports::Flaw::cut_off);
}

TEST_CASE("a report is read behind a launcher's prefix, and in colour", "[testreports]") {
  for (const std::string prefix : {"[info] ", "web-1  | ", "7: ", "2031-04-05T06:07:08.9Z ", "\x1b[32m"}) {
    INFO(prefix);
    CHECK(results(prefixed(prefix, "1..2\nok 1 - a\nnot ok 2 - b")) == "a=p, b=f");
    CHECK(results(prefixed(prefix, event("pass", "A") + event("fail", "B") + event("fail", ""))) ==
          "p.A=p, p.B=f");
  }
}

TEST_CASE("damage to a failing test's row leaves the failure, or a named defect", "[testreports]") {
  struct Dialect {
    std::string before, row, after;
  };
  const std::array dialects{
      Dialect{"<testsuite>\n<testcase name='a'/>\n", "<testcase name='b' time='1.5'><failure/></testcase>",
              "\n<testcase name='c'/>\n</testsuite>\n"},
      Dialect{"1..3\nok 1 - a\n", "not ok 2 - b # time=1.5ms", "\nok 3 - c\n"},
      Dialect{"1..1\nok 1 - s {\n    1..2\n    ok 1 - a\n", "    not ok 2 - b # time=1.5ms", "\n}\n"},
      Dialect{"t/a.t .. \n1..2\nok 1 - a\n", "not ok 2 - b 1.5", "\nFiles=1, Tests=2\nResult: FAIL\n"},
      Dialect{event("run", "B"), R"({"Action":"fail", "Package":"p", "Test":"B", "Elapsed":1.5})",
              "\n" + event("pass", "C") + event("fail", "")}};
  constexpr std::array strays{"..", "loading", "warning: slow disk ", "[info] ", "\x1b[0m", "42 "};
  Random random(5);
  for (const auto& dialect : dialects) {
    for (int round = 0; round < 200; ++round) {
      std::string row = dialect.row;
      const auto at = 1 + random.below(row.size() - 1);
      const auto kind = random.below(4);
      if (kind == 0) row.insert(0, strays.at(random.below(strays.size())));
      if (kind == 1 && row.find(' ', at) != std::string::npos) row.erase(row.find(' ', at), 1);
      if (kind == 2) row = replace_all(row, "1.5", "1,5");
      if (kind == 3) row.erase(at);
      const auto text = dialect.before + row + dialect.after;
      INFO(text);
      CHECK((contains(results(text), "=f") || complains(text)));
    }
  }
}
