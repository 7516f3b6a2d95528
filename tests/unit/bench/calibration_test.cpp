// Replays series of timings through the real judge, and counts its verdicts.
#include <cmath>
#include <iostream>

#include "engine/stats/summary.hpp"
#include "support/catch.hpp"
#include "support/noise.hpp"

using namespace holdfast;

namespace {

struct Replayed {
  double broken = 0;  ///< as a share of the starts
  double median_runs = 0;
};

Replayed replay(const std::vector<double>& trace, double factor, std::size_t numbers, int starts) {
  const auto spec = testing::five_percent_rule();
  Random random(5);
  Replayed tally;
  std::vector<double> runs;
  for (int start = 0; start < starts; ++start) {
    const auto result = testing::compare_on(spec, trace, factor, numbers, random);
    REQUIRE(result.verdict != report::Verdict::untrusted);
    tally.broken += result.verdict == report::Verdict::broken ? 1.0 / starts : 0;
    runs.push_back(result.runs);
  }
  tally.median_runs = stats::median(runs);
  return tally;
}

void require_calibrated(const std::string& name, const std::vector<double>& trace, int starts_with_many) {
  constexpr int starts = 1000;
  const auto same = replay(trace, 1, 1, starts);
  const auto slower = replay(trace, 1.1, 1, starts);
  const auto twenty = replay(trace, 1, 20, starts_with_many);
  const auto two_hundred = replay(trace, 1, 200, starts_with_many);
  std::cout << fmt::format(
      "{}: broken on identical code {} ({} runs), on +10% {} ({} runs), with 20 numbers {}, with 200 {}\n",
      name, percent(same.broken), same.median_runs, percent(slower.broken), slower.median_runs,
      percent(twenty.broken), percent(two_hundred.broken));
  CHECK(same.broken <= 0.005);
  CHECK(slower.broken >= 0.98);
  CHECK(same.median_runs <= 100);
  CHECK(slower.median_runs <= 100);
  CHECK(twenty.broken <= 0.01);
  CHECK(two_hundred.broken <= 0.01);
}

}  // namespace

TEST_CASE("noise that comes in spells neither fools the judge nor hides a slowdown", "[bench]") {
  Random random(6);
  std::vector<double> trace(4000);
  bool crowded = false;
  double drift = 0;
  for (double& timing : trace) {
    if (random.uniform() < 0.03) crowded = !crowded;
    drift = 0.9 * drift + 0.04 * (random.uniform() - 0.5);
    const double jitter = -0.06 * std::log(1 - random.uniform());
    timing = 30 * std::exp(drift + jitter) * (crowded ? 1.8 : 1) * (random.uniform() < 0.02 ? 3 : 1);
  }
  require_calibrated("synthetic", trace, 100);
}

TEST_CASE("nor does recorded noise", "[.corpus]") {
  for (const char* name : {"ambient", "bursty"}) require_calibrated(name, testing::recorded_noise(name), 300);
}
