// How often the step blames the wrong side. `unit_tests '[blame-rates]'` prints the table in the manual.
#include "step/project.hpp"
#include "support/catch.hpp"

using namespace holdfast;
using namespace holdfast::testing;

namespace {

using Change = ScriptedProject::Change;

struct Counts {
  int held = 0;
  int inconclusive = 0;
  int broken = 0;
  int blamed = 0;  ///< the change

  std::string cell() const { return fmt::format("{} / {} / {}", held, inconclusive, broken); }
};

/// A run of the test takes about half a second, so the default budget has room for 600.
Counts simulate(const Behaviour& behaviour, int tries, Change change = Change::none, bool is_slow = false) {
  Counts counts;
  for (int seed = 1; seed <= tries; ++seed) {
    ScriptedProject project(static_cast<std::uint64_t>(seed));
    project.time_of_a_test = Seconds(0.4);
    for (int other = 0; is_slow && other < 148; ++other) project.add(fmt::format("TestOther{}", other));
    const auto check = project.add("TestIt", behaviour, change).check();
    ++(check.verdict == report::Verdict::held           ? counts.held
       : check.verdict == report::Verdict::inconclusive ? counts.inconclusive
                                                        : counts.broken);
    counts.blamed += standing(check, "TestIt").ends_with("change") ? 1 : 0;
  }
  return counts;
}

}  // namespace

TEST_CASE("an old flake is not put down to the change, and a new one is never excused", "[step]") {
  for (const double rate : {0.1, 0.5}) {
    CHECK(simulate(unlucky(rate), 25).broken == 0);
    CHECK(simulate(by_side(passes, unlucky(rate)), 10).held == 0);
    CHECK(simulate(by_side(flaky(rate), fails), 10).blamed == 10);
  }
}

TEST_CASE("the rates of wrong blame", "[.blame-rates]") {
  constexpr int tries = 1000;
  fmt::print("held / inconclusive / broken, of {}\n", tries);
  fmt::print("| Rate | old flake | made flaky | old flake, now broken | new test |\n");
  for (const double rate : {0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5}) {
    const Counts old = simulate(unlucky(rate), tries), made = simulate(by_side(passes, unlucky(rate)), tries),
                 broken = simulate(by_side(flaky(rate), fails), tries),
                 added = simulate(flaky(rate), tries, Change::added);
    fmt::print("| {:.0f}% | {} | {} | {} | {} |\n", 100 * rate, old.cell(), made.cell(), broken.cell(),
               added.cell());
    CHECK(old.blamed <= tries / 100);
    CHECK(made.held + broken.held == 0);
  }
  fmt::print("An old flake that shows only in a suite of 60 s\n");
  for (const double rate : {0.05, 0.2, 0.5}) {
    const auto in_suite = [rate](const Moment& now) {
      return now.earlier.size() > 100 ? unlucky(rate)(now) : "";
    };
    fmt::print("| {:.0f}% | {} |\n", 100 * rate, simulate(in_suite, tries / 10, Change::none, true).cell());
  }
}
