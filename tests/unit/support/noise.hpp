#pragma once
// Replays series of timings through the real judge.

#include <cmath>

#include <fmt/format.h>

#include "engine/base/random.hpp"
#include "engine/base/text.hpp"
#include "engine/bench/judge/judge.hpp"
#include "engine/bench/measure/undecided.hpp"
#include "engine/bench/report/wording.hpp"
#include "engine/process/system.hpp"
#include "engine/store/files.hpp"

namespace holdfast::testing {

inline checks::bench::Spec five_percent_rule() {
  return {.common = {.run = {"subject"}}, .holds = {{.key = "*", .regress = numbers::Quantity{5, "%"}}}};
}

/// Each number reads the trace from its own random start. Within a pair the two sides take consecutive
/// timings, in an order that all the numbers share.
inline report::CheckResult compare_on(const checks::bench::Spec& spec, const std::vector<double>& trace,
                                      double factor, std::size_t numbers, Random& random) {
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
  return report_on(spec, seen);
}

/// From the folder that HOLDFAST_CORPUS names.
inline std::vector<double> recorded_noise(std::string_view name) {
  const auto corpus = process::environment_value("HOLDFAST_CORPUS");
  if (!corpus) throw Error("HOLDFAST_CORPUS is not set");
  const std::string text = store::read_file(fmt::format("{}/corpus/noise/{}.txt", *corpus, name), 1 << 20);
  std::vector<double> trace;
  for (const auto line : split_lines(text)) trace.push_back(std::stod(std::string(line)));
  return trace;
}

}  // namespace holdfast::testing
