#include "step/project.hpp"
#include "support/catch.hpp"

using namespace holdfast;
using namespace holdfast::testing;

namespace {

/// Each test named here has flaked with "too late" on the default branch, though the base does not show it.
ScriptedProject remembering(const std::vector<std::string>& names, int most = 5) {
  ScriptedProject project;
  project.history.most = most;
  for (const auto& name : names) project.history.flakes["p." + name]["too late"] = *parse_date("2027-02-20");
  return project;
}

}  // namespace

TEST_CASE("a flake that the history knows costs a retry, and no base", "[step]") {
  auto project = remembering({"TestIt"});
  const auto check = project.add("TestIt", unlucky(0)).check();
  CHECK(standing(check, "TestIt") == "held base");
  CHECK(contains(finding(check, "known-flake")->message, "on the default branch on 2027-02-20"));
  CHECK(check.runs == 3);
  CHECK(project.bases_built == 0);

  auto slow = remembering({"TestIt"});
  slow.time_of_a_test = Seconds(40);
  CHECK(standing(slow.add("TestIt", unlucky(0)).check(), "TestIt") == "held base");
  CHECK(slow.runs_on_head["TestFirst"] == 1);

  CHECK(standing(remembering({"TestOther"}).add("TestIt", unlucky(0)).check(), "TestIt") ==
        "inconclusive unknown");
}

TEST_CASE("the history excuses nothing that the change may have done", "[step]") {
  const auto standing_with = [](const Behaviour& on_head,
                                ScriptedProject::Change change = ScriptedProject::Change::none) {
    return standing(remembering({"TestIt"}).add("TestIt", by_side(passes, on_head), change).check(),
                    "TestIt");
  };
  CHECK(standing_with(flaky(1)) == "broken change");
  CHECK(standing_with(unlucky(0.2, "no network")) == "broken change");
  CHECK(standing_with(unlucky(0), ScriptedProject::Change::edited) == "broken change");
  CHECK(standing_with([](const Moment& now) { return now.earlier.empty() ? "" : "too late"; }) ==
        "broken change");

  auto without_base = remembering({"TestIt"});
  without_base.has_base = false;
  CHECK(standing(without_base.add("TestIt", unlucky(0)).check(), "TestIt") == "inconclusive unknown");
}

TEST_CASE("past its cap the history excuses no test", "[step]") {
  const auto verdict_with = [](int most) {
    return remembering({"TestA", "TestB"}, most)
        .add("TestA", unlucky(0))
        .add("TestB", unlucky(0))
        .check()
        .verdict;
  };
  CHECK(verdict_with(2) == report::Verdict::held);
  CHECK(verdict_with(1) == report::Verdict::inconclusive);
}
