// Replays series of timings through the real judge, and counts its verdicts.
#include <cmath>
#include <iostream>

#include <fmt/format.h>

#include "engine/base/random.hpp"
#include "engine/base/text.hpp"
#include "engine/checks/bench/judge.hpp"
#include "engine/checks/bench/undecided.hpp"
#include "engine/checks/bench/wording.hpp"
#include "engine/process/system.hpp"
#include "engine/stats/summary.hpp"
#include "engine/store/files.hpp"
#include "support/catch.hpp"

using namespace holdfast;

namespace {

struct Replayed {
  double broken = 0;  ///< as a share of the starts
  double median_runs = 0;
};

/// Each number reads the trace from its own random start. Within a pair the two sides take consecutive
/// timings, in an order that all the numbers share.
Replayed replay(const std::vector<double>& trace, double factor, std::size_t numbers, int starts) {
  const checks::bench::Spec spec{.common = {.run = {"subject"}},
                                 .holds = {{.key = "*", .regress = numbers::Quantity{5, "%"}}}};
  Random random(5);
  Replayed tally;
  std::vector<double> runs;
  for (int start = 0; start < starts; ++start) {
    std::vector<numbers::Reading> readings;
    std::vector<std::size_t> offsets;
    for (std::size_t i = 0; i < numbers; ++i) {
      readings.push_back({.name = fmt::format("n{}", i), .unit = "ms", .better = numbers::Better::lower});
      offsets.push_back(random.below(trace.size()));
    }
    checks::bench::Observations seen;
    // A verdict is fixed by its earliest decisive pair, so with many numbers it saves time to judge only
    // once.
    for (int pair = 0;
         pair < spec.max_runs && (numbers > 1 || pair < spec.runs || !assess(spec, seen).undecided.empty());
         ++pair) {
      const std::size_t head_turn = random.below(2);
      for (std::size_t i = 0; i < numbers; ++i) {
        const std::size_t at = offsets[i] + 2 * static_cast<std::size_t>(pair);
        readings[i].value = trace[(at + head_turn) % trace.size()] * factor;
        seen.head.add(readings[i]);
        readings[i].value = trace[(at + 1 - head_turn) % trace.size()];
        seen.base.add(readings[i]);
      }
      seen.head.end_run();
      seen.base.end_run();
    }
    const auto result = report_on(spec, seen);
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
  const auto corpus = process::environment_value("HOLDFAST_CORPUS");
  REQUIRE(corpus);
  for (const char* name : {"ambient", "bursty"}) {
    const std::string text = store::read_file(fmt::format("{}/corpus/noise/{}.txt", *corpus, name), 1 << 20);
    std::vector<double> trace;
    for (const auto line : split_lines(text)) trace.push_back(std::stod(std::string(line)));
    require_calibrated(name, trace, 300);
  }
}
