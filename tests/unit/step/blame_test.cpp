#include "engine/report/json.hpp"
#include "step/project.hpp"
#include "support/catch.hpp"

using namespace holdfast;
using namespace holdfast::testing;
using report::Verdict;

namespace {

using Change = ScriptedProject::Change;

report::CheckResult step_with(const Behaviour& behaviour, Change change = Change::none,
                              const std::string& keys = "{}") {
  return ScriptedProject().add("TestIt", behaviour, change).add("TestLast").check(keys);
}

std::string standing_of(const Behaviour& behaviour, Change change = Change::none,
                        const std::string& keys = "{}") {
  return standing(step_with(behaviour, change, keys), "TestIt");
}

std::string message_of(const report::CheckResult& check, std::string_view rule) {
  const auto* found = finding(check, rule);
  return found != nullptr ? found->message : "no such finding";
}

}  // namespace

TEST_CASE("a green suite runs once, and its base is never built", "[step]") {
  ScriptedProject project;
  const auto check = project.add("TestIt").check();
  CHECK(standing(check, "TestIt") == "held nobody");
  CHECK(check.runs == 1);
  CHECK(project.bases_built == 0);

  ScriptedProject red;
  CHECK(red.add("TestIt", fails).check().verdict == Verdict::broken);
  CHECK(red.bases_built == 1);
}

TEST_CASE("a test that fails every time is the change's if it passes on the base, or is new", "[step]") {
  ScriptedProject project;
  const auto check = project.add("TestIt", by_side(passes, fails)).check();
  CHECK(standing(check, "TestIt") == "broken change");
  CHECK(contains(message_of(check, "failing-test"), "fails every time (4 of 4), and passes on the base"));
  CHECK(project.runs_on_head == std::map<std::string, int>{{"TestFirst", 1}, {"TestIt", 4}});
  CHECK(standing_of(by_side(fails, passes)) == "held nobody");

  ScriptedProject added;
  CHECK(standing(added.add("TestIt", fails, Change::added).check(), "TestIt") == "broken change");
  CHECK(added.runs_on_head["TestIt"] == 4);
  CHECK(added.bases_built == 0);
  CHECK(standing_of(passes, Change::added) == "held nobody");
}

TEST_CASE("a test that fails on the base too is red, and the change is cleared", "[step]") {
  const auto check = step_with(fails);
  CHECK(standing(check, "TestIt") == "broken base");
  CHECK(contains(message_of(check, "already-failing"), "this change did not do it"));

  const auto otherwise = step_with(by_side(flaky(1, "no network"), fails));
  CHECK(standing(otherwise, "TestIt") == "broken unknown");
  CHECK(!finding(otherwise, "already-failing"));
}

TEST_CASE("a test that passes alone and never in the suite is a failure", "[step]") {
  const auto polluted = [](Change polluter, const Behaviour& victim) {
    return ScriptedProject().add("TestDirty", passes, polluter).add("TestIt", victim).check();
  };
  const auto by_a_new_test = polluted(Change::added, fails_after("TestDirty"));
  CHECK(standing(by_a_new_test, "TestIt") == "broken change");
  CHECK(contains(message_of(by_a_new_test, "order-dependent-test"), "in a run with p.TestDirty"));
  CHECK(standing(polluted(Change::none, by_side(passes, fails_after("TestDirty"))), "TestIt") ==
        "broken change");
  CHECK(standing(polluted(Change::none, fails_after("TestDirty")), "TestIt") == "broken base");
  CHECK(standing(polluted(Change::added, unlucky(0.2)), "TestIt") == "held base");
}

TEST_CASE("a known flake does not hide a new test that breaks it every time", "[step]") {
  const Behaviour victim = [](const Moment& now) {
    return now.earlier.contains("TestDirty") ? "too late" : flaky(0.2)(now);
  };
  for (std::uint64_t seed = 1; seed <= 20; ++seed) {
    const auto check =
        ScriptedProject(seed).add("TestDirty", passes, Change::added).add("TestIt", victim).check();
    CHECK(standing(check, "TestIt") == "broken change");
  }
}

TEST_CASE("a known flake that the change makes fail every time in the suite is not excused", "[step]") {
  const Behaviour polluted = [](const Moment& now) {
    return now.earlier.empty() ? flaky(0.3)(now) : "too late";
  };
  for (std::uint64_t seed = 1; seed <= 10; ++seed) {
    CHECK(standing(ScriptedProject(seed).add("TestIt", by_side(flaky(0.3), polluted)).check(), "TestIt") ==
          "broken change");
    CHECK(standing(ScriptedProject(seed).add("TestIt", unlucky(0.3)).check(), "TestIt") == "held base");
  }
}

TEST_CASE("an excused failure does not hide a check that follows a passing suite", "[step]") {
  const auto verdict_with = [](bool leaks, const std::string& keys) {
    ScriptedProject project;
    project.afterwards = [=](Scripted& reply) {
      reply.code |= leaks && contains(reply.out, "TestFirst") ? 1 : 0;
    };
    return project.add("TestIt", unlucky(0.1)).check(keys).verdict;
  };
  for (const char* keys : {"{}", "quarantine: [{test: p.TestIt, until: 2028-01-01, reason: r}]"}) {
    CHECK(verdict_with(true, keys) == Verdict::broken);
    CHECK(verdict_with(false, keys) == Verdict::held);
  }
}

TEST_CASE("a flake is the change's if it is new, edited, or clearly flakier", "[step]") {
  CHECK(standing_of(flaky(0.3), Change::added) == "broken change");
  CHECK(standing_of(flaky(0.3), Change::edited) == "broken change");
  CHECK(standing_of(passes, Change::edited) == "held nobody");

  const auto flakier = step_with(by_side(flaky(0.02), unlucky(0.5)));
  CHECK(standing(flakier, "TestIt") == "broken change");
  CHECK(contains(message_of(flakier, "flaky-test"), "clearly did better on the base"));
  CHECK(standing_of(by_side(passes, unlucky(0.2))) == "broken change");
  CHECK(standing_of(by_side(flaky(0.5), unlucky(0.2))) == "held base");
}

TEST_CASE("a flake that fails the same way on the base is excused, with an entry to paste", "[step]") {
  const auto known = step_with(unlucky(0.2));
  CHECK(standing(known, "TestIt") == "held base");
  REQUIRE(finding(known, "known-flake"));
  CHECK(finding(known, "known-flake")->level == report::Level::warning);
  CHECK(contains(finding(known, "known-flake")->detail, R"(test: "p.TestIt")"));

  CHECK(standing_of(by_side(flaky(0.2, "no network"), unlucky(0.2))) == "broken change");
  CHECK(standing_of(by_side(flaky(0.2), fails)) == "broken change");
}

TEST_CASE("a flake that the budget leaves unexplained is inconclusive", "[step]") {
  const auto short_of_time = step_with(unlucky(0.02), Change::none, "budget: 3s");
  CHECK(standing(short_of_time, "TestIt") == "inconclusive unknown");
  CHECK(finding(short_of_time, "flake-unexplained"));
  CHECK(standing_of(unlucky(0.02)) == "held base");
}

TEST_CASE("the budget bounds all work after the first run", "[step]") {
  ScriptedProject project;
  project.time_of_a_test = Seconds(1);
  project.add("TestIt", unlucky(0)).check("budget: 30s");
  CHECK(project.took > Seconds(30));
  CHECK(project.took < Seconds(35));

  const auto few = step_with(passes, Change::added, "budget: 1s");
  CHECK(few.verdict == Verdict::inconclusive);
  CHECK(finding(few, "too-few-repeats"));
}

TEST_CASE("with no base, a pass on a retry is inconclusive and a steady failure is red", "[step]") {
  const auto without_base = [](const Behaviour& behaviour) {
    ScriptedProject project;
    project.has_base = false;
    return standing(project.add("TestIt", behaviour).check(), "TestIt");
  };
  CHECK(without_base(unlucky(0)) == "inconclusive unknown");
  CHECK(without_base(fails) == "broken unknown");
  CHECK(without_base(passes) == "held nobody");
}

TEST_CASE("a base that does not build excuses nothing", "[step]") {
  ScriptedProject project;
  project.base_builds = false;
  const auto check = project.add("TestIt", unlucky(0.2)).check();
  CHECK(standing(check, "TestIt") == "inconclusive unknown");
  CHECK(finding(check, "base-unusable"));
  CHECK(project.bases_built == 1);
}

TEST_CASE("a crash, a timeout, or a failure that no test accounts for is never excused", "[step]") {
  CHECK(step_with(unlucky(0.2, crash)).verdict == Verdict::broken);
  CHECK(
      step_with(unlucky(0.2, crash), Change::none, "quarantine: [{test: '*', until: 2028-01-01, reason: r}]")
          .verdict == Verdict::broken);
  const auto first_run_ends = [](process::Ending ending, int code, const Behaviour& behaviour) {
    ScriptedProject project;
    project.afterwards = [=, is_first = true](Scripted& reply) mutable {
      if (std::exchange(is_first, false)) std::tie(reply.ending, reply.code) = std::tie(ending, code);
    };
    return project.add("TestIt", behaviour).check().verdict;
  };
  using process::Ending;
  CHECK(first_run_ends(Ending::timed_out, 0, unlucky(0.2)) == Verdict::broken);
  CHECK(first_run_ends(Ending::signalled, 11, unlucky(0.2)) == Verdict::broken);
  CHECK(first_run_ends(Ending::exited, 1, passes) == Verdict::broken);
  CHECK(first_run_ends(Ending::exited, 1, unlucky(0.2)) == Verdict::held);
}

TEST_CASE("an excused failure does not hide the tests that it kept from running", "[step]") {
  const auto stopping = [](const Behaviour& last) {
    ScriptedProject project;
    project.command = {"make", "test"};
    project.stops_at_a_failure = true;
    return project.add("TestIt", unlucky(0.2))
        .add("TestLast", last)
        .check("runner: {select: ['-run={pattern}']}");
  };
  CHECK(standing(stopping(by_side(passes, fails)), "TestLast") == "broken change");
  CHECK(standing(stopping(passes), "TestIt") == "held base");
}

TEST_CASE("a runner that selects nothing has its whole command retried", "[step]") {
  const auto whole = [](const Behaviour& behaviour) {
    ScriptedProject project;
    project.command = {"./test.sh"};
    const auto check = project.add("TestIt", behaviour).check();
    CHECK(project.runs_on_head["TestFirst"] == project.runs_on_head["TestIt"]);
    return standing(check, "TestIt");
  };
  CHECK(whole(unlucky(0.2)) == "held base");
  CHECK(whole(by_side(passes, fails)) == "broken change");
}

TEST_CASE("new tests are repeated alone, shuffled and twice in one process", "[step]") {
  ScriptedProject project;
  CHECK(project.add("TestIt", passes, Change::added).check().runs == 21);
  CHECK(project.runs_on_head["TestFirst"] == 1);
  CHECK(project.bases_built == 0);

  CHECK(finding(step_with(fails_after("TestIt"), Change::added), "second-run-failure"));
  CHECK(standing_of(fails_after("TestIt"), Change::added, "twice: false") == "held nobody");
  CHECK(standing_of(fails_after("TestIt")) == "held nobody");

  const auto pair = [](const std::string& keys) {
    return ScriptedProject()
        .add("TestIt", fails_after("TestDirty"), Change::added)
        .add("TestDirty", passes, Change::added)
        .check(keys);
  };
  CHECK(standing(pair("twice: false"), "TestIt") == "broken change");
  CHECK(standing(pair("{twice: false, shuffle: false}"), "TestIt") == "held nobody");
}

TEST_CASE("an edit is not blamed for what the test could never do", "[step]") {
  CHECK(standing_of(fails_after("TestIt"), Change::edited) == "held base");
  CHECK(standing_of(by_side(passes, fails_after("TestIt")), Change::edited) == "broken change");
}

TEST_CASE("a quarantined flake is not red because a few runs all failed", "[step]") {
  const std::string keys =
      "{retries: 1, quarantine: [{test: p.TestIt, until: 2028-01-01, reason: r, ticket: "
      "'https://example.org/7'}]}";
  for (std::uint64_t seed = 1; seed <= 25; ++seed) {
    ScriptedProject project(seed);
    const auto check = project.add("TestIt", unlucky(0.5)).check(keys);
    REQUIRE(check.verdict == Verdict::held);
    CHECK(finding(check, "quarantined")->link == "https://example.org/7");
    CHECK(project.bases_built == 0);
  }
  CHECK(standing_of(by_side(flaky(0.5), fails), Change::none, keys) == "broken change");
}

TEST_CASE("shards run each test once, and merge to the gravest verdict", "[step]") {
  const auto merged = [](const Behaviour& behaviour, int count) {
    ScriptedProject project;
    project.add("TestIt", behaviour).add("TestLast");
    std::vector<report::CheckResult> parts;
    for (int index = count; index > 0; --index) parts.push_back(project.check("{}", {index, count}));
    CHECK(std::min(project.runs_on_head["TestFirst"], project.runs_on_head["TestLast"]) == 1);
    const auto whole = checks::step::pool(parts);
    CHECK(whole.tests.size() == 3);
    return standing(whole, "TestIt");
  };
  for (const int count : {2, 3, 5}) {
    CHECK(merged(passes, count) == "held nobody");
    CHECK(merged(unlucky(0.2), count) == "held base");
    CHECK(merged(by_side(passes, fails), count) == "broken change");
  }
}
