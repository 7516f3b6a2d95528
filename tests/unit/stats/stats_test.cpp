#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/base/random.hpp"
#include "engine/stats/rates.hpp"
#include "engine/stats/sign_test.hpp"
#include "engine/stats/summary.hpp"
#include "support/catch.hpp"

using namespace holdfast;
using namespace holdfast::stats;

namespace {

Stability stability_of(const std::vector<double>& values, double tolerance = 0.1) {
  return classify(summarise(values), tolerance);
}

}  // namespace

TEST_CASE("spread is range over median", "[stats]") {
  CHECK(stability_of({5, 5, 5}) == Stability::constant);
  CHECK(stability_of({0, 0, 0}) == Stability::constant);
  CHECK(stability_of({100, 110, 100}) == Stability::stable);
  CHECK(stability_of({1.0, 1.1, 1.0}) == Stability::stable);
  CHECK(stability_of({100, 111, 100}) == Stability::unstable);
  CHECK(stability_of({-100, -111, -100}) == Stability::unstable);
  CHECK(stability_of({-1e-9, 0, 1e-9}, 0.49) == Stability::unstable);
}

TEST_CASE("the median is that of the sorted values", "[stats]") {
  Random random(2);
  for (int round = 0; round < 200; ++round) {
    std::vector<double> values(1 + random.below(12));
    for (double& value : values) value = static_cast<double>(random.below(20));
    const double found = median(values);
    std::sort(values.begin(), values.end());
    REQUIRE(found == (values[values.size() / 2] + values[(values.size() - 1) / 2]) / 2);
  }
}

TEST_CASE("a clean hunt bounds the rate", "[stats]") {
  CHECK(rate_upper_bound(0, 5) == Approx(0.4507).margin(1e-4));
  CHECK(rate_upper_bound(0, 20) == Approx(0.1391).margin(1e-4));
  CHECK(runs_to_bound(0.05) == 59);
  CHECK(runs_to_bound(0.01) == 299);
  CHECK(rate_interval(3, 30).low == Approx(0.0211).margin(1e-4));
  CHECK(rate_interval(3, 30).high == Approx(0.2653).margin(1e-4));
  // Jeffreys' prior gives four alike the chance 35/128, and a common rate gives all eight 1/256.
  CHECK(1 / more_failures_p_value({4, 4}, {0, 4}) ==
        Approx(256 * (0.25 + 0.75 * 35 / 128) * (0.5 + 0.5 * 35 / 128)));
  CHECK(more_failures_p_value({0, 40}, {40, 40}) == 1);
  CHECK(more_failures_p_value({3, 3}, {0, 0}) == 1);
}

TEST_CASE("the test of rates keeps its error rate under any order of runs, and any number of looks",
          "[stats]") {
  const auto times_shown = [](double rate_a, double rate_b) {
    Random random(5);
    int shown = 0;
    for (int round = 0; round < 400; ++round) {
      Failures a, b;
      while (a.runs + b.runs < 400 && more_failures_p_value(a, b) >= 0.05) {
        // As someone would choose who wants to see a difference.
        const bool is_turn_of_a =
            a.runs == 0 || (lead_in_failures(a, b) <= 0 ? random.below(4) > 0 : a.runs < b.runs);
        Failures& side = is_turn_of_a ? a : b;
        side = {side.failed + (random.uniform() < (is_turn_of_a ? rate_a : rate_b) ? 1 : 0), side.runs + 1};
      }
      shown += more_failures_p_value(a, b) < 0.05 ? 1 : 0;
    }
    return shown;
  };
  for (const double rate : {0.02, 0.2, 0.5, 0.95}) CHECK(times_shown(rate, rate) <= 20);
  CHECK(times_shown(0.3, 0.05) >= 390);
}

TEST_CASE("an unchanged flake is called stable at most once in 100, though every pair is a look", "[stats]") {
  for (const double rate : {0.02, 0.1, 0.3, 0.5, 0.9}) {
    Random random(7);
    int shown = 0;
    for (int round = 0; round < 1000; ++round) {
      Failures head, base;
      while (head.runs < 200 && more_failures_p_value(base, head) >= 0.01) {
        for (Failures* side : {&head, &base})
          *side = {side->failed + (random.uniform() < rate ? 1 : 0), side->runs + 1};
      }
      shown += more_failures_p_value(base, head) < 0.01 ? 1 : 0;
    }
    CHECK(shown <= 10);
  }
}

TEST_CASE("a rate's interval holds the true rate 95 times in 100", "[stats]") {
  Random random(3);
  int missed = 0;
  for (int round = 0; round < 1000; ++round) {
    const double rate = random.uniform();
    int failures = 0;
    for (int run = 0; run < 25; ++run) failures += random.uniform() < rate ? 1 : 0;
    const Interval interval = rate_interval(failures, 25);
    missed += rate < interval.low || rate > interval.high ? 1 : 0;
  }
  CHECK(missed <= 50);
  CHECK(missed > 0);
}

TEST_CASE("the sign test needs more pairs as more numbers share its error", "[stats]") {
  CHECK(std::exp(log_sign_evidence(9, 9)) == Approx(102.3));
  CHECK(SignTest(0.01).fewest_pairs() == 9);
  CHECK(SignTest(0.01 / 20).fewest_pairs() == 14);
  CHECK(SignTest(0.01 / 200).fewest_pairs() == 18);
  SignTest test(0.01);
  for (int n = 1; n <= 60; ++n) {
    for (int k = 0; k <= n; ++k) REQUIRE(test.shows(k, n) == (log_sign_evidence(k, n) >= std::log(100.0)));
  }
  CHECK_FALSE(test.shows(50'100, 100'000));
  CHECK(test.shows(51'000, 100'000));
}

TEST_CASE("looking after every pair keeps the error below 1%, by exact count", "[stats]") {
  SignTest test(0.01);
  std::vector<double> chance{1};
  double fooled = 0;
  for (int n = 1; n <= 1000; ++n) {
    chance.push_back(0);
    for (std::size_t k = chance.size(); k-- > 0;) {
      chance[k] = (chance[k] + (k > 0 ? chance[k - 1] : 0)) / 2;
      if (test.shows(static_cast<int>(k), n)) fooled += std::exchange(chance[k], 0);
    }
  }
  CHECK(fooled < 0.01);
  CHECK(fooled > 0.005);
}
