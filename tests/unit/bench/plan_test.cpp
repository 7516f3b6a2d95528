#include "engine/bench/measure/plan.hpp"

#include "support/catch.hpp"

namespace holdfast::checks::bench {
namespace {

/// The pairs of one round for benchmarks of one file, which have had `pairs` and lack these many more.
std::size_t pairs_planned(int pairs, const std::vector<int>& lacking, int max_runs = 1000) {
  const Method together{.placement = Placement::together};
  Spec spec;
  spec.max_runs = max_runs;
  Observations seen;
  seen.schedule = {.batch_size = 24, .can_repeat = true};
  std::vector<Undecided> undecided;
  for (const int each : lacking) {
    undecided.push_back({seen.benchmarks.size(), {Need::pairs, together}, pairs, each});
    seen.benchmarks.push_back({.name = std::to_string(seen.benchmarks.size()),
                               .pairs = std::vector(static_cast<std::size_t>(pairs), Pair{together, 1}),
                               .stages = {together}});
  }
  Random random(1);
  const auto jobs = plan_round(spec, seen, undecided, random);
  REQUIRE(jobs.size() == 2);
  return jobs[0].repeats + jobs[1].repeats;
}

TEST_CASE("a harness that is slow to start makes as many pairs as its verdict is likely to need", "[bench]") {
  CHECK(pairs_planned(0, {9}) == 10);
  CHECK(pairs_planned(10, {1}) == 6);
  CHECK(pairs_planned(10, {8}) == 18);
  CHECK(pairs_planned(200, {40}) == 24);
  // No benchmark is run on for another's sake, or past `max_runs`.
  CHECK(pairs_planned(10, {8, 3}) == 8);
  CHECK(pairs_planned(10, {8}, 15) == 4);
}

TEST_CASE("an open number is decided by the pairs that it lacks, and by no fewer", "[bench]") {
  Random random(7);
  for (int trial = 0; trial < 200; ++trial) {
    PairedValues paired{.fraction = 0.05, .always_tested = true};
    const auto extended = [](PairedValues values, int count, double head) {
      values.head.insert(values.head.end(), static_cast<std::size_t>(count), head);
      values.base.resize(values.head.size(), 100);
      return values;
    };
    for (auto left = random.below(40); left > 0; --left)
      paired = extended(paired, 1, random.below(2) == 0 ? 100 : 110);
    const PairedTest test({&paired}, 3);
    const Decision decision = test.decide(paired);
    if (decision.conclusion != Conclusion::open) continue;
    const auto can_decide = [&](int count) {
      return test.decide(extended(paired, count, 100)).conclusion == Conclusion::held ||
             test.decide(extended(paired, count, 110)).conclusion == Conclusion::broken;
    };
    CHECK(can_decide(decision.lacking));
    CHECK_FALSE(can_decide(decision.lacking - 1));
  }
}

}  // namespace
}  // namespace holdfast::checks::bench
