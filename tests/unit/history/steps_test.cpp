#include "engine/base/json.hpp"
#include "engine/stats/change_points.hpp"
#include "support/catch.hpp"
#include "support/noise.hpp"

using namespace holdfast;

namespace {

using Values = std::vector<double>;

double roughly_normal(Random& random) {
  double sum = -6;
  for (int draw = 0; draw < 12; ++draw) sum += random.uniform();
  return sum;
}

/// With a step of `size` at point `at`. If it is `chained`, the errors add up.
Values noisy_levels(Random& random, std::size_t count, double noise, bool chained, std::size_t at,
                    double size) {
  Values levels(count);
  double error = 0;
  for (std::size_t index = 0; index < count; ++index) {
    error = (chained ? error : 0) + noise * roughly_normal(random);
    levels[index] = error + (index >= at ? size : 0);
  }
  return levels;
}

stats::Steps steps_in(const Values& levels, bool chained) {
  return stats::find_steps(levels, std::vector<stats::Precision>(levels.size()), chained);
}

}  // namespace

TEST_CASE("a step is found where it is, and noise alone gives none", "[history]") {
  Random random(4);
  struct Kind {
    std::size_t count;
    double noise;
    bool chained;
    bool adds_up;
  };
  for (const Kind kind : {Kind{200, 0.006, true, true},
                          {200, 0.012, true, false},
                          {200, 0.012, false, false},
                          {20, 0.004, false, false},
                          {12, 0.003, true, true}}) {
    int found = 0, false_alarms = 0;
    for (int round = 0; round < 100; ++round) {
      const std::size_t at = kind.count / 4 + random.below(kind.count / 2);
      const auto steps = steps_in(noisy_levels(random, kind.count, kind.noise, kind.adds_up, at,
                                               round % 2 == 0 ? 0.05 : -0.05),
                                  kind.chained)
                             .steps;
      found += steps.size() == 1 && steps[0].at + 2 >= at && steps[0].at <= at + 2 &&
                       std::abs(std::abs(steps[0].size) - 0.05) < 0.02
                   ? 1
                   : 0;
      false_alarms += steps_in(noisy_levels(random, kind.count, kind.noise, kind.adds_up, 0, 0), kind.chained)
                              .steps.empty()
                          ? 0
                          : 1;
    }
    CAPTURE(kind.count, kind.chained, kind.adds_up);
    CHECK(found >= 90);
    CHECK(false_alarms <= 5);
  }
}

TEST_CASE("a measurement counts by its own interval", "[history]") {
  Random random(8);
  const Values levels = noisy_levels(random, 100, 0.004, true, 50, 0.08);
  const auto steps_with = [&](stats::Precision at_the_step, double on_noisy_days) {
    std::vector<stats::Precision> precisions(levels.size(), {0.015, 30});
    std::fill_n(precisions.begin(), 10, stats::Precision{on_noisy_days, 30});
    precisions[50] = at_the_step;
    return stats::find_steps(levels, precisions, true).steps.size();
  };
  CHECK(steps_with({0.015, 30}, 0.2) == 1);
  CHECK(steps_with({0.2, 30}, 0.015) == 0);
  CHECK(steps_with({0.015, 9}, 0.015) == 1);
  CHECK(steps_with({0.015, 9}, 0.2) == 0);
}

TEST_CASE("an outlier is no step, unless the number repeats exactly", "[history]") {
  Random random(2);
  Values noisy = noisy_levels(random, 40, 0.005, false, 0, 0), exact(40);
  noisy[20] = exact[20] = 0.3;
  CHECK(steps_in(noisy, false).steps.empty());
  CHECK(steps_in(exact, false).steps.size() == 2);
}

TEST_CASE("many small moves are no step, and yet add up", "[history]") {
  Random random(3);
  Values levels = noisy_levels(random, 21, 0.002, true, 0, 0);
  const auto has_moved = [](const stats::Steps& found) {
    return std::abs(found.overall) > 3 * found.doubt.value_or(1);
  };
  CHECK(!has_moved(steps_in(levels, true)));
  for (std::size_t index = 0; index < levels.size(); ++index)
    levels[index] += 0.01 * static_cast<double>(index);
  const auto found = steps_in(levels, true);
  CHECK(found.steps.empty());
  CHECK(has_moved(found));
  CHECK(found.overall == Approx(0.2).margin(0.03));
}

TEST_CASE("steps of any series lie within it, in order", "[history]") {
  Random random(1);
  for (int round = 0; round < 500; ++round) {
    Values levels(random.below(round % 10 == 0 ? 400 : 30));
    double level = 0;
    for (double& each : levels)
      each = (level += random.below(8) == 0 ? roughly_normal(random) : 0) +
             (round % 3) * 0.01 * random.uniform();
    std::size_t last = 0;
    for (const auto& step : steps_in(levels, round % 2 == 0).steps) {
      REQUIRE(step.at > last);
      REQUIRE(step.at < levels.size());
      last = step.at;
    }
  }
}

// Prints a line of JSON for each series, which scripts/measure/change_points.py scores.
TEST_CASE("series of comparisons on recorded noise", "[.change-points]") {
  constexpr std::size_t points = 200, series_of_a_kind = 200;
  for (const char* name : {"ambient", "bursty"}) {
    const auto trace = testing::recorded_noise(name);
    for (const int least_pairs : {7, 100}) {
      Random random(41);
      auto spec = testing::five_percent_rule();
      spec.runs = least_pairs;
      const auto comparison = [&](double factor) {
        return testing::compare_on(spec, trace, factor, 1, random).numbers.at(0).comparison.value();
      };
      std::vector<report::Comparison> unchanged(4000);
      std::ranges::generate(unchanged, [&] { return comparison(1); });
      for (std::size_t number = 0; number < 3 * series_of_a_kind; ++number) {
        const double factor = std::array{1.0, 1.05, 0.95}.at(number % 3);
        const std::size_t at = 10 + random.below(points - 20);
        Values levels{0};
        std::vector<stats::Precision> precisions(1);
        while (levels.size() < points) {
          const auto pair =
              levels.size() == at ? comparison(factor) : unchanged[random.below(unchanged.size())];
          levels.push_back(levels.back() + std::log1p(pair.change));
          precisions.push_back({(pair.high.value_or(NAN) - pair.low.value_or(NAN)) / 2, pair.pairs});
        }
        std::vector<std::size_t> found;
        for (const auto& step : stats::find_steps(levels, precisions, true).steps) found.push_back(step.at);
        fmt::print("{}\n", dump_json({{"noise", name},
                                      {"runs", least_pairs},
                                      {"factor", factor},
                                      {"at", at},
                                      {"levels", levels},

                                      {"found", found}},
                                     -1));
      }
    }
  }
}
