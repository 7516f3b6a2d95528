#include "engine/checks/flake/tally.hpp"

#include "engine/base/random.hpp"
#include "engine/checks/flake/check.hpp"
#include "support/catch.hpp"

namespace holdfast::checks::flake {
namespace {

/// Most of its tests pass, and any may instead fail, be skipped, be missing, move or come twice.
Run drawn_run(int number, Random& random) {
  Run run{.number = number};
  if (random.below(8) == 0) return run;
  testreports::Report report;
  for (int index = 0; index < 12; ++index) {
    const std::string name = "t" + std::to_string(index);
    testreports::Case test{
        .id = "suite." + name, .name = index == 0 ? "no end of its id" : name, .group = "suite", .passed = 1};
    if (index % 2 == 0) test.place = {"a.py", index};
    const auto fate = random.below(40);
    if (fate <= 1) test.passed = 0;
    test.failed = fate == 0 || fate == 2 ? 1 : 0;
    test.skipped = fate == 1 ? 1 : 0;
    if (fate == 3) test.place = {"b.py", 7};
    if (fate == 4) test.place = {"", 9};
    test.repeatable = fate == 5;
    if (fate == 5 || fate == 6) report.cases.push_back(test);
    if (fate != 7) report.cases.push_back(test);
  }
  if (random.below(2) == 0) random.shuffle(report.cases);
  if (random.below(8) == 0) report.defects.push_back({testreports::Flaw::cut_off, "cut off"});
  run.report = testreports::combine({report});
  return run;
}

TEST_CASE("a compact tally ends as a full one does", "[flake]") {
  Random random(17);
  for (int round = 0; round < 60; ++round) {
    Tally full;
    Tally compact;
    compact.keep_compact();
    std::vector<int> numbers{1, 2, 3, 4, 70};
    random.shuffle(numbers);
    for (const int number : numbers) {
      const Run run = drawn_run(number, random);
      full.add(run);
      compact.add(run);
    }
    INFO(round);
    const Observations expected = full.take();
    const Observations seen = compact.take();
    REQUIRE(write_part({}, seen) == write_part({}, expected));
    REQUIRE(std::ranges::equal(seen.tests, expected.tests, [](const TestTally& a, const TestTally& b) {
      return a.name.name == b.name.name && a.name.group == b.name.group;
    }));
  }
}

TEST_CASE("a compact tally holds only the tests that did more than pass", "[flake]") {
  Tally tally;
  tally.keep_compact();
  const testreports::Case passing{.id = "a", .name = "a", .passed = 1};
  tally.add({.number = 1,
             .report = testreports::Report{.cases = {passing, {.id = "b", .name = "b", .passed = 1}}}});
  tally.add({.number = 2,
             .report = testreports::Report{.cases = {passing, {.id = "b", .name = "b", .failed = 1}}}});
  REQUIRE(tally.seen().tests.size() == 1);
  CHECK(tally.seen().tests[0].history == "pf");
  CHECK(tally.take().tests.at(0).history == "pp");
}

}  // namespace
}  // namespace holdfast::checks::flake
