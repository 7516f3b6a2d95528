#include "engine/bench/judge/paired.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>

#include "engine/stats/summary.hpp"

namespace holdfast::checks::bench {
namespace {

/// Parts of the error. By the union bound, the stages' parts add up to the whole however they are chosen.
struct Shares {
  double held;
  double broken;
  double outliers;
};
/// By PairedValues::stage. Most numbers hold in the first, and most regressions are confirmed in the second.
constexpr std::array shares{Shares{1, 0.98, 0.02},   Shares{0.55, 0.25, 0.01}, Shares{0.25, 0.45, 0.01},
                            Shares{0.1, 0.15, 0.01}, Shares{0.05, 0.05, 0.01}, Shares{0.03, 0.02, 0.01},
                            Shares{0.02, 0.02, 0.01}};
/// Seven pairs of seven reach this.
constexpr double suspicion = 0.04;

/// Where no stage can be for other layouts, the first has that one's part too.
Shares share_of(const PairedValues& paired) {
  if (paired.may_relink || paired.stage == 0) return shares.at(paired.stage);
  const Shares &first = shares[1], &next = shares.at(paired.stage + 1);
  return paired.stage > 1 ? next : Shares{first.held + next.held, first.broken + next.broken, next.outliers};
}

/// A test works out its boundary as it goes, and the judge is asked again after every pair.
stats::SignTest& sign_test(double error) {
  thread_local std::map<double, stats::SignTest> tests;
  return tests.try_emplace(error, error).first->second;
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

/// The pairs so far that are far from the threshold, on either side of it.
struct Outliers {
  bool may_double = false;
  int worse = 0;
  int better = 0;
  double excess = 0;  ///< of all head's values over their bounds

  void add(const PairedValues& paired, std::size_t pair) {
    const auto [head, bound] = oriented(paired, pair);
    const double far = may_double || paired.is_linked ? 2 : 1.25;
    excess += head - bound;
    if (std::max(std::abs(head), std::abs(bound)) > far * std::min(std::abs(head), std::abs(bound)))
      ++(head > bound ? worse : better);
  }
  int lead() const { return excess > 0 ? std::max(worse - better, 0) : 0; }
};

/// A move away from zero has no size relative to it, and is given as 100%.
double relative_change(const PairedValues& paired, std::size_t pair) {
  const double worse_by = (paired.head[pair] - paired.base[pair]) * (paired.higher_is_better ? -1 : 1);
  const double change = worse_by / std::abs(paired.base[pair]);
  return worse_by == 0 ? 0 : std::isfinite(change) ? change : std::copysign(1.0, worse_by);
}

bool is_within_layouts_reach(const PairedValues& paired, double change) {
  return change < (paired.higher_is_better ? 0.5 : 1);
}

PairedValues reversed(PairedValues paired) {
  std::swap(paired.head, paired.base);
  return paired;
}

}  // namespace

std::vector<double> relative_changes(const PairedValues& paired) {
  std::vector<double> changes(paired.head.size());
  for (std::size_t pair = 0; pair < changes.size(); ++pair) changes[pair] = relative_change(paired, pair);
  return changes;
}

double change_of_mean(const PairedValues& paired) {
  const auto sum = [](const std::vector<double>& values) {
    return std::accumulate(values.begin(), values.end(), 0.0);
  };
  return relative_change({{sum(paired.head)}, {sum(paired.base)}, paired.higher_is_better}, 0);
}

int lead_of_worse(const PairedValues& paired) {
  int lead = 0;
  for (std::size_t pair = 0; pair < paired.head.size(); ++pair) {
    const auto [head, bound] = oriented(paired, pair);
    lead += stats::exceeds(head, bound) ? 1 : -1;
  }
  return lead;
}

int lead_of_suspects(PairedValues paired) {
  paired.fraction -= std::abs(paired.fraction) / 2;
  paired.amount /= 2;
  return lead_of_worse(paired);
}

double lead_across_pairs(PairedValues paired) {
  double lead = 0;
  for (std::size_t turn = 0; turn < paired.head.size(); ++turn) {
    std::rotate(paired.base.begin(), paired.base.begin() + 1, paired.base.end());
    lead += lead_of_worse(paired);
  }
  return paired.head.empty() ? 0 : lead / static_cast<double>(paired.head.size());
}

int lead_of_outliers(const PairedValues& paired, bool may_double) {
  Outliers outliers{may_double};
  for (std::size_t pair = 0; pair < paired.head.size(); ++pair) outliers.add(paired, pair);
  return outliers.lead();
}

bool could_be_layout(const PairedValues& paired) {
  return is_within_layouts_reach(paired, stats::median(relative_changes(paired)));
}

bool is_layout_suspect(const PairedValues& paired, bool goes_by_lean) {
  // A claimed speed-up is always tested over layouts.
  if (paired.fraction < 0) return true;
  if (goes_by_lean && lead_of_worse(reversed(paired)) > 0) return could_be_layout(reversed(paired));
  const auto pairs = static_cast<int>(paired.head.size());
  const int lead = lead_of_suspects(paired);
  return (goes_by_lean ? lead > 0 : sign_test(suspicion).shows((pairs + lead) / 2, pairs)) &&
         could_be_layout(paired);
}

PairedTest::PairedTest(const std::vector<const PairedValues*>& comparisons, int first_runs)
    : first_runs_(static_cast<std::size_t>(first_runs)) {
  const auto tested =
      std::ranges::count_if(comparisons, [&](const PairedValues* paired) { return !is_exact(*paired); });
  tested_ = std::max(static_cast<double>(tested), 1.0);
}

int PairedTest::fewest_pairs(const PairedValues& paired) const {
  return sign_test(error_budget * share_of(paired).broken / tested_).fewest_pairs();
}

bool PairedTest::is_exact(const PairedValues& paired) const {
  const auto constant = [&](const std::vector<double>& values) {
    return values.size() >= first_runs_ && std::equal(values.begin() + 1, values.end(), values.begin());
  };
  return !paired.always_tested && constant(paired.head) && constant(paired.base);
}

bool PairedTest::is_coarse(const PairedValues& paired) {
  return paired.step > 0 && !paired.base.empty() &&
         stats::exceeds(paired.step, std::abs(allowance(paired, stats::median(paired.base))) / 2);
}

Decision PairedTest::decide(const PairedValues& paired) const {
  // Rounding may have moved each side by half a step. A pair that this could have turned counts for neither
  // verdict.
  const double doubt = is_coarse(paired) ? paired.step : 0;
  const bool exact = is_exact(paired);
  const Shares share = share_of(paired);
  auto &holds = sign_test(error_budget * share.held),
       &breaks = sign_test(error_budget * share.broken / tested_),
       &has_tail = sign_test(error_budget * share.outliers / tested_);
  Decision decision;
  Outliers outliers;
  int worse = 0, no_worse = 0;
  bool median_holds = false;
  for (std::size_t pair = 0; pair < paired.head.size(); ++pair) {
    const auto [head, bound] = oriented(paired, pair);
    worse += stats::exceeds(head - doubt, bound) ? 1 : 0;
    no_worse += stats::exceeds(head + doubt, bound) ? 0 : 1;
    if (exact)
      return {worse == 1 ? Conclusion::broken : no_worse == 1 ? Conclusion::held : Conclusion::too_coarse};

    const int pairs = static_cast<int>(pair) + 1;
    if (doubt == 0) outliers.add(paired, pair);
    median_holds |= holds.shows(no_worse, pairs);
    decision.by_outliers = outliers.lead() > 0 && 2 * worse <= pairs;
    if (breaks.shows(worse, pairs)) return {Conclusion::broken};
    if (decision.by_outliers && has_tail.shows(outliers.worse, outliers.worse + outliers.better))
      return {.conclusion = Conclusion::broken, .by_outliers = true};
    // Some runs that are far worse may be chance, and further pairs will tell.
    if (median_holds && outliers.lead() == 0) return {Conclusion::held};
    if (doubt > 0 && holds.shows(pairs - worse - no_worse, pairs)) return {Conclusion::too_coarse};
  }
  const auto pairs = static_cast<int>(paired.head.size());
  decision.lacking = std::min(holds.fewest_pairs(no_worse, pairs), breaks.fewest_pairs(worse, pairs));
  return decision;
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
                                         : sign_test(error_budget).median_interval(std::move(changes));
  if (interval) {
    comparison.low = interval->low;
    comparison.high = interval->high;
  }
  return comparison;
}

}  // namespace holdfast::checks::bench
