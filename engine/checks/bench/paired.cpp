#include "engine/checks/bench/paired.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "engine/stats/summary.hpp"

namespace holdfast::checks::bench {
namespace {

/// How far beyond the threshold, as a factor, a pair counts as far.
constexpr double far_factor = 1.25;

/// A test works out its boundary as it goes, and the judge is asked again after every pair.
stats::SignTest& shared_test(std::size_t sharers) {
  thread_local std::map<std::size_t, stats::SignTest> tests;
  return tests.try_emplace(sharers, error_budget / static_cast<double>(sharers)).first->second;
}

double allowance(const PairedValues& paired, double base) {
  return paired.fraction * std::abs(base) + paired.amount;
}

/// A pair with its values put so that more is worse: what head gave, and the most that it may give.
struct Oriented {
  double head;
  double bound;
};

Oriented oriented(const PairedValues& paired, std::size_t pair) {
  const double sign = paired.higher_is_better ? -1 : 1;
  return {sign * paired.head[pair], sign * paired.base[pair] + allowance(paired, paired.base[pair])};
}

/// A move away from zero has no size relative to it, and is given as 100%.
double relative_change(const PairedValues& paired, std::size_t pair) {
  const double worse_by = (paired.head[pair] - paired.base[pair]) * (paired.higher_is_better ? -1 : 1);
  const double change = worse_by / std::abs(paired.base[pair]);
  return worse_by == 0 ? 0 : std::isfinite(change) ? change : std::copysign(1.0, worse_by);
}

bool is_within_layouts_reach(const PairedValues& paired, double change) {
  return change < (paired.higher_is_better ? 0.5 : 1);
}

}  // namespace

std::vector<double> relative_changes(const PairedValues& paired) {
  std::vector<double> changes(paired.head.size());
  for (std::size_t pair = 0; pair < changes.size(); ++pair) changes[pair] = relative_change(paired, pair);
  return changes;
}

bool is_worse(const PairedValues& paired, std::size_t pair) {
  const auto [head, bound] = oriented(paired, pair);
  return stats::exceeds(head, bound);
}

bool could_be_layout(const PairedValues& paired) {
  return is_within_layouts_reach(paired, stats::median(relative_changes(paired)));
}

bool layout_may_hide_more(const PairedValues& paired) {
  if (!paired.awaits_layouts) return false;
  const double change = stats::median(relative_changes(paired));
  const double base = std::abs(stats::median(paired.base));
  return is_within_layouts_reach(paired, change) && change * base > allowance(paired, base) / 2;
}

PairedTest::PairedTest(const std::vector<const PairedValues*>& comparisons, int first_runs, std::size_t looks)
    : first_runs_(static_cast<std::size_t>(first_runs)) {
  const auto tested =
      std::ranges::count_if(comparisons, [&](const PairedValues* paired) { return !is_exact(*paired); });
  worse_ = &shared_test(std::max<std::size_t>(static_cast<std::size_t>(tested), 1) * looks);
  no_worse_ = &shared_test(1);
}

bool PairedTest::is_exact(const PairedValues& paired) const {
  const auto constant = [&](const std::vector<double>& values) {
    return values.size() >= first_runs_ && std::equal(values.begin() + 1, values.end(), values.begin());
  };
  return !paired.always_tested && constant(paired.head) && constant(paired.base);
}

bool PairedTest::is_coarse(const PairedValues& paired) {
  return paired.step > 0 && stats::exceeds(paired.step, allowance(paired, stats::median(paired.base)) / 2);
}

Decision PairedTest::decide(const PairedValues& paired) const {
  // Rounding may have moved each side by half a step. A pair that this could have turned counts for neither
  // verdict.
  const double doubt = is_coarse(paired) ? paired.step : 0;
  const bool exact = is_exact(paired);
  const bool may_break = !paired.awaits_layouts || !could_be_layout(paired);
  const bool may_hold = !layout_may_hide_more(paired);
  Decision decision;
  for (std::size_t pair = 0; pair < paired.head.size() && decision.conclusion == Conclusion::open; ++pair) {
    const auto [head, bound] = oriented(paired, pair);
    const int worse = stats::exceeds(head - doubt, bound) ? 1 : 0;
    const int no_worse = stats::exceeds(head + doubt, bound) ? 0 : 1;
    if (exact)
      return {.conclusion = worse == 1      ? Conclusion::broken
                            : no_worse == 1 ? Conclusion::held
                                            : Conclusion::too_coarse};

    const int pairs = static_cast<int>(pair) + 1;
    const PairKind kind = paired.kinds.empty() ? PairKind::longer_alone : paired.kinds[pair];
    decision.worse += worse;
    decision.no_worse += no_worse;
    if (kind != PairKind::shared) decision.alone_lead += no_worse - worse;
    if (kind == PairKind::longer_alone) decision.longer_lead += worse - no_worse;
    decision.shows_worse = decision.shows_worse || worse_->shows(decision.worse, pairs);
    decision.shows_no_worse = decision.shows_no_worse || no_worse_->shows(decision.no_worse, pairs);
    if (decision.shows_worse && decision.longer_lead >= lead_to_break && may_break) {
      decision.conclusion = Conclusion::broken;
    } else if (decision.shows_no_worse && decision.alone_lead >= lead_to_hold && may_hold) {
      decision.conclusion = Conclusion::held;
    } else if (doubt > 0 && no_worse_->shows(pairs - decision.worse - decision.no_worse, pairs)) {
      decision.conclusion = Conclusion::too_coarse;
    }
  }
  return decision;
}

bool PairedTest::has_tail(const PairedValues& paired) const {
  int worse = 0;
  int far = 0;
  for (std::size_t pair = 0; pair < paired.head.size(); ++pair) {
    const auto [head, bound] = oriented(paired, pair);
    if (std::max(std::abs(head), std::abs(bound)) <= far_factor * std::min(std::abs(head), std::abs(bound)))
      continue;
    worse += head > bound ? 1 : 0;
    if (worse_->shows(worse, ++far)) return true;
  }
  return false;
}

report::Comparison PairedTest::comparison(const PairedValues& paired) const {
  std::vector<double> changes = relative_changes(paired);
  const double base = stats::median(paired.base);
  report::Comparison comparison{
      .base_samples = paired.base,
      .base_median = base,
      .change = stats::median(changes),
      .threshold = paired.fraction + (base == 0 ? 0 : paired.amount / std::abs(base)),
      .higher_is_better = paired.higher_is_better,
      .pairs = static_cast<int>(changes.size())};
  const auto interval = is_exact(paired) ? stats::Interval{comparison.change, comparison.change}
                                         : no_worse_->median_interval(std::move(changes));
  if (interval) {
    comparison.low = interval->low;
    comparison.high = interval->high;
  }
  return comparison;
}

}  // namespace holdfast::checks::bench
