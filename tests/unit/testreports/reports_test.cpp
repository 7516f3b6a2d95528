#include <set>

#include "engine/base/random.hpp"
#include "engine/base/text.hpp"
#include "engine/testing/reports/messages.hpp"
#include "engine/testing/reports/report.hpp"
#include "read.hpp"
#include "support/catch.hpp"

using namespace holdfast;
using namespace holdfast::testing;
using testreports::Flaw;

TEST_CASE("every JUnit case is read once, at any depth", "[testreports]") {
  CHECK(results(R"(<testsuites><testcase name="top"/><testsuite name="a"><testcase name="x"/>
      <testsuite name="b"><testcase name="y"/></testsuite></testsuite></testsuites>)") ==
        "top=p, a > x=p, a > b > y=p");
}

TEST_CASE("a test's identity includes its suites, and then its position", "[testreports]") {
  CHECK(results(R"(<testsuites><testsuite name="a"><testcase classname="C" name="t"/></testsuite>
      <testsuite name="b"><testcase classname="C" name="t"><error/></testcase></testsuite></testsuites>)") ==
        "a > C.t=p, b > C.t=f");
  CHECK(results(suite(
            R"(<testcase name="t"/><testcase name="t #2"/><testcase name="t"><failure/></testcase>)")) ==
        "t=p, t #2=p, t #3=f");
  CHECK(results(R"(<testsuite name="s"><testcase/><testcase><failure/></testcase></testsuite>)") ==
        "s > case 1=p, s > case 2=f");
  CHECK(results(R"(<testsuite name="Cache"><testcase classname="Cache" name="Get"/></testsuite>)") ==
        "Cache.Get=p");
}

TEST_CASE("an address or a stress round in a name does not make another test", "[testreports]") {
  CHECK(results(suite(R"(<testcase name="P/8-byte object &lt;DF-AE 00-01&gt;"/>)")) ==
        results(suite(R"(<testcase name="P/8-byte object &lt;10-22 7F-00&gt;"/>)")));
  CHECK(results(suite(R"(<testcase name="t[0x7f3a10c0ffee]"/><testcase name="t[0xff]"/>)")) ==
        "t[0x…]=p, t[0xff]=p");
  CHECK(results(R"(<testsuites><testsuite name="m@stress-0"><testcase classname="m" name="t"/></testsuite>
      <testsuite name="m@stress-1"><testcase classname="m" name="t"><failure/></testcase></testsuite></testsuites>)") ==
        "m.t=pf");
}

TEST_CASE("a JUnit case's result follows the runner's console", "[testreports]") {
  const auto result = [](const std::string& attributes, const std::string& children) {
    return results(suite("<testcase name='t' " + attributes + ">" + children + "</testcase>")).substr(2);
  };
  CHECK(result("", "<flakyFailure/>") == "pf");
  CHECK(result("", "<flakyError/>") == "pf");
  CHECK(result("", "<failure/><rerunFailure/>") == "f");
  CHECK(result("time='14,029.255'", "") == "p");
  CHECK(result("time='0,160'", "") == "p");
  CHECK(result("status='notrun'", "") == "s");
  CHECK(result("status='disabled'", "") == "s");
  CHECK(result("result='skipped'", "") == "s");
  CHECK(result("status='notrun'", "<skipped message='SKIP_RETURN_CODE=77'/>") == "s");
  CHECK(result("status='notrun'", "<skipped message='Unable to find executable'/>") == "f");
  CHECK(result("status='notrun'", "<skipped message='Fixture dependency failed'/>") == "f");
  CHECK(result("", "<skipped type='todo'/><failure/>") == "s");
  CHECK(result("", "<skipped/><failure/>") == "f");
  CHECK(results("<testsuite tests='0' failures='0'><testcase name='t'><failure/></testcase></testsuite>") ==
        "t=f");
  CHECK(parsed(suite("<testcase name='t'/><error message='hook'/>")).stray_failures.size() == 1);
}

TEST_CASE("escape codes are read and left out", "[testreports]") {
  const auto report =
      parsed(suite("<testcase name='t'><failure message='&#27;[31mred'>\x1b[0mtext</failure></testcase>"));
  CHECK(report.cases.at(0).message == "red");
  CHECK(report.cases.at(0).detail == "text");
}

TEST_CASE("a report that proves nothing says why", "[testreports]") {
  CHECK(flaw("") == Flaw::empty);
  CHECK(flaw("<testsuite><testcase name='t'/><testca") == Flaw::cut_off);
  CHECK(flaw("<testsuite><testcase name='t'/>") == Flaw::cut_off);
  CHECK(flaw("<testsuite><a></testsuite>") == Flaw::unreadable);
  CHECK(flaw("all good") == Flaw::unreadable);
  CHECK(flaw("<testsuite tests='6'/>") == Flaw::no_cases);
  CHECK(flaw("<testsuite tests='6' failures='1'/>") == Flaw::no_cases);
  CHECK(flaw("1..0 # SKIP\n") == Flaw::no_cases);
  std::string deep;
  for (int level = 0; level < 200; ++level) deep = suite(deep);
  CHECK(flaw(deep) == Flaw::too_large);
  CHECK(flaw("1..1\n" + std::string(1000, ' ') + "ok 1\n") == Flaw::too_large);
}

TEST_CASE("reports are read as people save them", "[testreports]") {
  CHECK(results("\xEF\xBB\xBF\r\n" + suite("\r\n<testcase name='é'/>\r\n")) == "é=p");
  CHECK(results("\xEF\xBB\xBF"
                "1..1\r\nok 1 - é\r\n") == "é=p");
  std::string wide = "\xFF\xFE";
  for (const char letter : suite("<testcase name='t'/>")) wide += {letter, '\0'};
  CHECK(results(wide) == "t=p");
}

TEST_CASE("a console that says nothing ran is noticed", "[testreports]") {
  using testreports::idle_run;
  CHECK(idle_run("Test project /p\n", "No tests were found!!!\n"));
  const std::string none = "[==========] 0 tests from 0 test suites ran. (0 ms total)\n";
  CHECK(idle_run(none, ""));
  CHECK_FALSE(idle_run(none + "[==========] 10 tests from 2 test suites ran.\n", ""));
  CHECK(idle_run("ok  \tp\t(cached)\n", ""));
  CHECK(idle_run("ok  \tp\t0.01s [no tests to run]\n", ""));
  CHECK_FALSE(idle_run("?   \tq\t[no test files]\nok  \tp\t0.01s\n", ""));
  CHECK_FALSE(idle_run("loaded (cached)\n", ""));
}

TEST_CASE("Go's events", "[testreports]") {
  const std::string end = event("fail", "");
  CHECK(results(event("run", "A") + "not json\n{broken\n" + event("pass", "A") + event("pass", "")) ==
        "p.A=p");
  CHECK(results(event("run", "A") + end) == "p.A=f");
  CHECK(results(event("fail", "A") + end + event("pass", "A") + event("pass", "")) == "p.A=pf");
  CHECK(parsed(event("fail", "A") + end).stray_failures.empty());
  CHECK(parsed(event("pass", "A") + end).stray_failures.size() == 1);
  CHECK(parsed(R"({"ImportPath":"p","Action":"build-fail"})").stray_failures.at(0) == "the build failed: p");
  CHECK(flaw(event("pass", "A")) == Flaw::cut_off);
  CHECK(flaw(event("pass", "A") + event("output", "", R"(ok  \tp\t(cached)\n)") + event("pass", "")) ==
        Flaw::cached);
  const auto failed =
      parsed(event("run", "A") + event("output", "A", R"(=== RUN   A\n    a_test.go:7: no luck\n)") +
             event("fail", "A") + end);
  CHECK(failed.cases.at(0).message == "no luck");
}

TEST_CASE("TAP's leaves are the tests", "[testreports]") {
  const std::string stream = R"(TAP version 14
        not ok 1 - leaf
          ---
          location: '/src/my tests/a.js:6:2'
          error: |-
            wrong
            not ok 9 - quoted
          ...
        1..1
    not ok 1 - inner
    ok 2
    1..2
not ok 1 - outer
1..1
)";
  CHECK(results(stream) == "outer > inner > leaf=f, outer > test 2=p");
  const auto report = parsed(stream);
  CHECK(report.defects.empty());
  CHECK(report.stray_failures.empty());
  CHECK(report.cases.at(0).message == "wrong not ok 9 - quoted");
  CHECK(report.cases.at(0).place == Place{"/src/my tests/a.js", 6});
  CHECK(parsed("1..1\n    ok 1 - kid\n    1..1\nnot ok 1 - parent\n").stray_failures.size() == 1);
}

TEST_CASE("TAP's directives and plans", "[testreports]") {
  CHECK(results("1..1\nnot ok 1 # TODO\n") == "test 1=s");
  CHECK(results("1..1\nnot ok 1 - a \\# TODO\n") == "a # TODO=f");
  CHECK(results("1..1\nok 1 - a # time=3ms\n") == "a=p");
  CHECK(flaw("1..2\nok 1\n") == Flaw::incomplete);
  CHECK(flaw("ok 1 - a\n") == Flaw::incomplete);
  CHECK(flaw("1..1\nok 1\nBail out! no disk\n") == Flaw::incomplete);
  CHECK(flaw("1..1\n    1..2\n    ok 1\nok 1 - suite\n") == Flaw::incomplete);
  CHECK(parsed("1..1\nok 1 - a\n1..1\nok 1 - b\n").defects.empty());
  CHECK_FALSE(testreports::read_output("ok\nok 200\nok  \tp\t0.1s\n"));
}

TEST_CASE("messages that differ only in what varies have one signature", "[testreports]") {
  using testreports::signature;
  CHECK(signature("took 31.5 ms at 0x7ffe12 in /tmp/a1/x") == signature("took 7 ms at 0xbeef in /tmp/zz/y"));
  const auto long_message = [](const std::string& number) {
    return parsed(
               suite("<testcase><failure message='got " + number + std::string(500, 'x') + "'/></testcase>"))
        .cases.at(0)
        .message;
  };
  CHECK(signature(long_message("1 ")) == signature(long_message("0.123456789 ")));
  CHECK(signature("connection refused") != signature("connection reset"));
}

TEST_CASE("a damaged report is read without a crash, and with unique ids", "[testreports]") {
  const std::vector<std::string> pieces{"ok 1 - a\n",
                                        "not ok\n",
                                        "    ",
                                        "  ",
                                        "---\n",
                                        "...\n",
                                        "1..2\n",
                                        "# TODO",
                                        "\\",
                                        "<testsuite>",
                                        "</testsuite>",
                                        "<testcase name='a'/>",
                                        event("run", "A"),
                                        event("fail", "A"),
                                        event("pass", ""),
                                        "\xFF",
                                        "error: '\n"};
  Random random(7);
  for (int round = 0; round < 2000; ++round) {
    std::string text;
    for (std::size_t count = random.below(14); count > 0; --count)
      text += pieces[random.below(pieces.size())];
    const auto report = parsed(text);
    std::set<std::string> ids;
    for (const auto& test : report.cases) ids.insert(test.id);
    REQUIRE(ids.size() == report.cases.size());
    REQUIRE(report.cases.size() + report.defects.size() + report.stray_failures.size() > 0);
  }
}

TEST_CASE("a runner's word for a crash is told from a message that sounds like one", "[testreports]") {
  const auto crashed = [](const std::string& attributes, const std::string& failure) {
    return parsed(suite("<testcase name='a' " + attributes + "><failure " + failure + "/></testcase>"))
        .cases.at(0)
        .crashed;
  };
  CHECK(crashed("status='fail'", "message='SEGFAULT'"));
  CHECK(crashed("", "type='test timeout'"));
  CHECK_FALSE(crashed("status='fail'", "message='Failed'"));
  CHECK_FALSE(crashed("", "message='Timeout'"));
}
