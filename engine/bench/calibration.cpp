#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "engine/base/json.hpp"
#include "engine/base/text.hpp"
#include "engine/bench/check.hpp"
#include "engine/bench/focus.hpp"
#include "engine/bench/measure/collect.hpp"
#include "engine/bench/report/wording.hpp"
#include "engine/bench/rules.hpp"
#include "engine/stats/sign_test.hpp"
#include "engine/stats/summary.hpp"

namespace holdfast::checks::bench {
namespace {

constexpr int calibration_pairs = 20;

struct Noise {
  const Target* target = nullptr;
  double deviation = 0;  ///< of one pair's relative change
  double threshold = 0;  ///< the smallest that is decided, in whole percent
};

/// Every comparison gets the same number of pairs, so that none is judged by a lucky start.
Spec against_itself(const Spec& whole) {
  Spec spec = focused(whole, {Focus::Threshold::regress});
  spec.rival = spec.common.run;
  spec.runs = spec.max_runs = calibration_pairs;
  return spec;
}

/// The true change is zero, so the distances from zero are the noise.
double deviation_of(const PairedValues& paired) {
  auto changes = relative_changes(paired);
  for (double& change : changes) change = std::abs(change);
  return stats::deviation_from_median_distance(stats::median(changes));
}

/// How many pairs the budget buys if every benchmark takes as many.
int affordable_pairs(const Spec& spec, const Observations& seen, const std::vector<Target>& targets) {
  std::map<std::size_t, Seconds> costs;
  for (const auto& target : targets) {
    if (!target.paired) continue;
    const auto& pairs = seen.benchmarks[target.series->benchmark].pairs;
    const bool in_parallel = seen.schedule && target.method.placement != Placement::alone;
    costs[target.series->benchmark] =
        (pairs.front().head.wall + pairs.front().base.wall) / (in_parallel ? seen.cpus : 1);
  }
  Seconds round{};
  for (const auto& [benchmark, cost] : costs) round += cost;
  return static_cast<int>(std::clamp<double>(spec.budget / round, fewest_pairs_to_hold,
                                             std::max(spec.max_runs, fewest_pairs_to_hold)));
}

std::vector<Noise> noise_of(const std::vector<Target>& targets, const PairedTest& paired_test, int pairs) {
  std::vector<Noise> noises;
  for (const auto& target : targets) {
    if (!target.paired || target.paired->head.empty() || paired_test.is_exact(*target.paired)) continue;
    const PairedValues& paired = *target.paired;
    const double deviation = deviation_of(paired);
    // A threshold below two printed steps is refused as too coarse.
    const double coarsest = paired.step == 0 ? 0 : 2 * paired.step / std::abs(stats::median(paired.base));
    const double least = std::max(deviation * stats::decisive_margin(pairs, error_budget), coarsest);
    noises.push_back({&target, deviation, std::clamp(std::ceil(least * 100), 1.0, 99.0) / 100});
  }
  std::stable_sort(noises.begin(), noises.end(),
                   [](const Noise& a, const Noise& b) { return a.deviation > b.deviation; });
  return noises;
}

/// Every rule that reaches a number applies to it, so a rule needs the threshold of its noisiest.
std::string rules_to_paste(const Spec& spec, const std::vector<Noise>& noises) {
  std::string yaml = "hold:\n";
  for (const auto& hold : spec.holds) {
    double threshold = 0;
    for (const auto& noise : noises)
      threshold = std::max(threshold, noise.target->hold == &hold ? noise.threshold : 0);
    if (threshold == 0) continue;
    const char* better = hold.better == numbers::Better::unknown ? ""
                         : hold.better == numbers::Better::lower ? ", better: lower"
                                                                 : ", better: higher";
    yaml += fmt::format("  {}: {{ regress: {:.0f}%, rule_out: {:.0f}%{} }}\n", dump_json(hold.key, -1),
                        threshold * 100, threshold * 400, better);
  }
  return yaml;
}

}  // namespace

report::CheckResult BenchCheck::calibrate(Context& context) const {
  const Spec twin = against_itself(spec);
  const Observations seen = collect(twin, context);
  const Judgement found = seen.collection_error || seen.least_budget ? Judgement{} : find_targets(twin, seen);
  const auto& targets = found.targets;
  if (targets.empty() || found.verdict() >= report::Verdict::untrusted) return report_on(twin, seen);

  const int pairs = affordable_pairs(spec, seen, targets);
  const auto noises = noise_of(targets, paired_test_of(twin, seen, targets), pairs);
  report::CheckResult result = blank_result(spec.common, "bench");
  result.result = "CALIBRATED";
  result.runs = seen.head.runs() + seen.base.runs();
  result.seed = seen.seed;
  if (noises.empty()) {
    result.summary = "every compared number is constant, so any threshold is decided";
    return result;
  }
  report::Table& table = result.tables.emplace_back(
      report::Table{.columns = {"number", "noise", "smallest threshold", "pairing", "pairs"}});
  double widest = 0;
  for (const auto& [target, deviation, threshold] : noises) {
    widest = std::max(widest, threshold);
    table.rows.push_back({target->series->name(), percent(deviation), percent(threshold),
                          std::string(name_of(pairing_of(target->method.placement))),
                          std::to_string(target->paired->head.size())});
  }
  result.summary = fmt::format("{} with a median noise of {}: a budget of {} decides all at {}",
                               plural(noises.size(), "number"), percent(noises[noises.size() / 2].deviation),
                               format_duration(spec.budget), percent(widest));
  result.raise(rules::calibrated, "these are the tightest rules that this machine decides within the budget")
      .detail = rules_to_paste(twin, noises);
  result.next = fmt::format("put those rules, or looser ones, in the check '{}'", spec.common.name);
  return result;
}

}  // namespace holdfast::checks::bench
