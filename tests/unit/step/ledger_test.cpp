// Whatever a suite does, the step passes only if what really happened in its runs allows that.
#include "engine/report/json.hpp"
#include "step/project.hpp"
#include "support/catch.hpp"

using namespace holdfast;
using namespace holdfast::testing;

namespace {

/// What one test really did, as the script saw it and not as the step read it.
struct Truth {
  std::string first_failure{};
  bool passed_on_head = false;
  bool crashed = false;
  std::set<std::string> failures_on_base{};
};

Behaviour any_behaviour(Random& random, const std::string& other) {
  const double rate = 0.05 + 0.5 * random.uniform();
  const std::vector<Behaviour> odd{fails,
                                   by_side(passes, fails),
                                   by_side(fails, passes),
                                   unlucky(rate),
                                   unlucky(rate),
                                   unlucky(rate),
                                   unlucky(0),
                                   by_side(passes, unlucky(rate)),
                                   by_side(flaky(rate, "another fault"), unlucky(rate)),
                                   unlucky(rate, crash),
                                   by_side(passes, fails_after(other))};
  return random.below(3) == 0 ? odd[random.below(odd.size())] : passes;
}

Behaviour observed(const Behaviour& behaviour, Truth& truth) {
  return [behaviour, &truth](const Moment& now) {
    std::string failure = behaviour(now);
    if (now.first_run && !failure.empty()) truth.first_failure = failure;
    truth.crashed |= now.first_run && failure == crash;
    if (now.base) truth.failures_on_base.insert(failure);
    truth.passed_on_head |= !now.base && failure.empty();
    return failure;
  };
}

}  // namespace

TEST_CASE("exit 0 always has a balanced ledger", "[step]") {
  int excused = 0, refused = 0;
  for (std::uint64_t seed = 1; seed <= 300; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    ScriptedProject project(seed);
    std::vector<Truth> truths(2 + random.below(4));
    std::map<std::string, std::vector<const Truth*>> by_name;
    for (std::size_t at = 0; at < truths.size(); ++at) {
      const std::string name = fmt::format("Test{}", random.below(12) == 0 ? 0 : at);
      const auto change =
          static_cast<ScriptedProject::Change>(random.below(8) == 0 ? 1 + random.below(2) : 0);
      project.add(name, observed(any_behaviour(random, "Test1"), truths[at]), change);
      by_name[name].push_back(&truths[at]);
    }
    project.stops_at_a_failure = random.below(3) == 0;
    project.base_builds = random.below(6) > 0;
    project.has_base = random.below(10) > 0;
    project.time_of_a_test = Seconds(random.below(2) == 0 ? 0.01 : 2);
    const auto check = project.check(
        fmt::format("{{budget: {}s, shuffle: {}}}", 5 << (2 * random.below(3)), random.below(4) == 0));

    const bool was_red =
        std::ranges::any_of(truths, [](const Truth& test) { return !test.first_failure.empty(); });
    excused += was_red && !check.fails_gate() ? 1 : 0;
    refused += check.fails_gate() ? 1 : 0;
    if (check.fails_gate()) continue;
    for (const auto& [name, namesakes] : by_name) {
      for (const Truth* test : namesakes) {
        CAPTURE(name, test->first_failure);
        const auto shows_it = [&](const Truth* each) {
          return each->failures_on_base.contains(test->first_failure);
        };
        CHECK(test->passed_on_head);
        CHECK(!test->crashed);
        CHECK((test->first_failure.empty() || std::ranges::any_of(namesakes, shows_it)));
      }
    }
  }
  CHECK(excused >= 10);
  CHECK(refused >= 100);
}

TEST_CASE("shards together run each test once, however many there are of either", "[step]") {
  for (std::uint64_t seed = 1; seed <= 40; ++seed) {
    Random random(seed);
    ScriptedProject project(seed);
    std::map<std::string, int> expected{{"TestFirst", 1}};
    for (std::size_t count = random.below(12); count > 0; --count) {
      // Some names begin with others.
      const std::string name =
          "Test" + std::string(1 + random.below(6), static_cast<char>('A' + random.below(2)));
      project.add(name);
      ++expected[name];
    }
    const int shards = 2 + static_cast<int>(random.below(6));
    const std::string keys = fmt::format("{{shuffle: {}}}", random.below(2) == 0);
    for (int index = 1; index <= shards; ++index) CHECK(!project.check(keys, {index, shards}).fails_gate());
    CHECK(project.runs_on_head == expected);
  }
}
