#include <holdfast/checks/bench/paired.hpp>

#include <algorithm>
#include <cmath>
#include <map>

#include <holdfast/stats/summary.hpp>

namespace holdfast::checks::bench {
namespace {

/// How far beyond the threshold, as a factor, a pair counts as far.
constexpr double far_factor = 1.25;

/// A test works out its boundary as it goes, and the judge is asked again after every pair.
stats::SignTest& shared_test(std::size_t sharers) {
  thread_local std::map<std::size_t, stats::SignTest> tests;
  return tests.try_emplace(sharers, error_budget / static_cast<double>(sharers)).first->second;
}

double allowance(const Contest& contest, double base) {
  return contest.fraction * std::abs(base) + contest.amount;
}

/// A pair with its values put so that more is worse: what head gave, and the most that it may give.
struct Oriented {
  double head;
  double bound;
};

Oriented oriented(const Contest& contest, std::size_t pair) {
  const double sign = contest.higher_is_better ? -1 : 1;
  return {sign * contest.head[pair], sign * contest.base[pair] + allowance(contest, contest.base[pair])};
}

/// A move away from zero has no size relative to it, and is given as 100%.
double relative_change(const Contest& contest, std::size_t pair) {
  const double worse_by = (contest.head[pair] - contest.base[pair]) * (contest.higher_is_better ? -1 : 1);
  const double change = worse_by / std::abs(contest.base[pair]);
  return worse_by == 0 ? 0 : std::isfinite(change) ? change : std::copysign(1.0, worse_by);
}

}  // namespace

std::vector<double> relative_changes(const Contest& contest) {
  std::vector<double> changes(contest.head.size());
  for (std::size_t pair = 0; pair < changes.size(); ++pair) changes[pair] = relative_change(contest, pair);
  return changes;
}

bool is_worse(const Contest& contest, std::size_t pair) {
  const auto [head, bound] = oriented(contest, pair);
  return stats::exceeds(head, bound);
}

bool could_be_layout(const Contest& contest) {
  const double change = stats::median(relative_changes(contest));
  return change < (contest.higher_is_better ? 0.5 : 1);
}

Referee::Referee(const std::vector<const Contest*>& contests, int first_runs, std::size_t looks)
    : first_runs_(static_cast<std::size_t>(first_runs)) {
  const auto tested = std::count_if(contests.begin(), contests.end(),
                                    [&](const Contest* contest) { return !is_exact(*contest); });
  worse_ = &shared_test(std::max<std::size_t>(static_cast<std::size_t>(tested), 1) * looks);
  no_worse_ = &shared_test(1);
}

bool Referee::is_exact(const Contest& contest) const {
  const auto constant = [&](const std::vector<double>& values) {
    return values.size() >= first_runs_ && std::equal(values.begin() + 1, values.end(), values.begin());
  };
  return !contest.always_tested && constant(contest.head) && constant(contest.base);
}

bool Referee::is_coarse(const Contest& contest) {
  return contest.step > 0 &&
         stats::exceeds(contest.step, allowance(contest, stats::median(contest.base)) / 2);
}

Decision Referee::decide(const Contest& contest) const {
  // Rounding may have moved each side by half a step. A pair that this could have turned counts for neither
  // verdict.
  const double doubt = is_coarse(contest) ? contest.step : 0;
  const bool exact = is_exact(contest);
  const bool may_break = !contest.awaits_layouts || !could_be_layout(contest);
  Decision decision;
  for (std::size_t pair = 0; pair < contest.head.size() && decision.standing == Standing::open; ++pair) {
    const auto [head, bound] = oriented(contest, pair);
    const int worse = stats::exceeds(head - doubt, bound) ? 1 : 0;
    const int no_worse = stats::exceeds(head + doubt, bound) ? 0 : 1;
    if (exact)
      return {.standing = worse == 1      ? Standing::broken
                          : no_worse == 1 ? Standing::held
                                          : Standing::too_coarse};

    const int pairs = static_cast<int>(pair) + 1;
    const PairKind kind = contest.kinds.empty() ? PairKind::longer_alone : contest.kinds[pair];
    decision.worse += worse;
    decision.no_worse += no_worse;
    if (kind != PairKind::shared) decision.alone_lead += no_worse - worse;
    if (kind == PairKind::longer_alone) decision.longer_lead += worse - no_worse;
    decision.shows_worse = decision.shows_worse || worse_->shows(decision.worse, pairs);
    decision.shows_no_worse = decision.shows_no_worse || no_worse_->shows(decision.no_worse, pairs);
    if (decision.shows_worse && decision.longer_lead >= lead_to_break && may_break) {
      decision.standing = Standing::broken;
    } else if (decision.shows_no_worse && decision.alone_lead >= lead_to_hold) {
      decision.standing = Standing::held;
    } else if (doubt > 0 && no_worse_->shows(pairs - decision.worse - decision.no_worse, pairs)) {
      decision.standing = Standing::too_coarse;
    }
  }
  return decision;
}

bool Referee::has_tail(const Contest& contest) const {
  int worse = 0;
  int far = 0;
  for (std::size_t pair = 0; pair < contest.head.size(); ++pair) {
    const auto [head, bound] = oriented(contest, pair);
    if (std::max(std::abs(head), std::abs(bound)) <= far_factor * std::min(std::abs(head), std::abs(bound)))
      continue;
    worse += head > bound ? 1 : 0;
    if (worse_->shows(worse, ++far)) return true;
  }
  return false;
}

report::Comparison Referee::comparison(const Contest& contest) const {
  std::vector<double> changes = relative_changes(contest);
  const double base = stats::median(contest.base);
  report::Comparison comparison{
      .base_samples = contest.base,
      .base_median = base,
      .change = stats::median(changes),
      .threshold = contest.fraction + (base == 0 ? 0 : contest.amount / std::abs(base)),
      .higher_is_better = contest.higher_is_better,
      .pairs = static_cast<int>(changes.size())};
  const auto interval = is_exact(contest) ? stats::Interval{comparison.change, comparison.change}
                                          : no_worse_->median_interval(std::move(changes));
  if (interval) {
    comparison.low = interval->low;
    comparison.high = interval->high;
  }
  return comparison;
}

}  // namespace holdfast::checks::bench
