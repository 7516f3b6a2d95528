#include <holdfast/checks/bench/controls.hpp>

#include <fmt/format.h>

#include <holdfast/base/text.hpp>
#include <holdfast/stats/summary.hpp>

namespace holdfast::checks::bench {
namespace {

/// How a number that reads `values` in turn is classified; "not read" if it does not come out whole.
std::string_view classify_planted(std::initializer_list<int> values, double tolerance) {
  Side side;
  for (const int value : values) {
    const std::string output = fmt::format("planted: {} ms\n", value);
    for (const auto& reading : numbers::extract({{"stdout", output}}, {}).readings) side.add(reading);
    side.end_run();
  }
  const Series* series = side.find("planted");
  if (series == nullptr || series->first_missed != 0) return "not read";
  return stats::name_of(stats::classify(stats::summarise(series->values), tolerance));
}

}  // namespace

std::vector<report::Control> run_controls(const Spec& spec, const Observations& seen) {
  const auto moved = classify_planted({100, 150, 100}, spec.tolerance);
  const auto still = classify_planted({100, 100, 100}, spec.tolerance);
  const std::size_t found = seen.head.series().size();
  return {
      {"a planted move is seen", moved == "unstable",
       fmt::format("a spread of 50% is {} at a tolerance of {}", moved, percent(spec.tolerance))},
      {"a still value is left alone", still == "constant", fmt::format("three equal values are {}", still)},
      {"the output held a number", found > 0,
       found > 0 || seen.ignored.empty() ? fmt::format("{} found", found) : "all are ignored"}};
}

}  // namespace holdfast::checks::bench
