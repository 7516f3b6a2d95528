#include "engine/stats/rates.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include <boost/math/special_functions/beta.hpp>

namespace holdfast::stats {
namespace {

/// The log of the chance of these runs, in their order, at the rate that suits them best.
double log_best_fit(Failures seen) {
  const auto term = [&](int count) { return count == 0 ? 0 : count * std::log(1.0 * count / seen.runs); };
  return term(seen.failed) + term(seen.runs - seen.failed);
}

/// The same, averaged over all rates by Jeffreys' prior, but with `weight` on a rate of 0.
double log_average_fit(Failures seen, double weight) {
  const double spread = std::lgamma(seen.failed + 0.5) + std::lgamma(seen.runs - seen.failed + 0.5) -
                        std::lgamma(seen.runs + 1) - std::log(std::numbers::pi) + std::log1p(-weight);
  return seen.failed == 0 ? std::log(std::exp(spread) + weight) : spread;
}

Failures pooled(Failures a, Failures b) { return {a.failed + b.failed, a.runs + b.runs}; }

bool fails_more(Failures a, Failures b) { return 1.0 * a.failed * b.runs > 1.0 * b.failed * a.runs; }

/// The rate at which as few failures as this have the chance `tail`.
double highest_rate(int failures, int runs, double tail) {
  if (failures >= runs) return 1;
  // The common case has a closed form, which matters in a suite of many thousand tests.
  if (failures == 0) return 1 - std::pow(tail, 1.0 / runs);
  using InDouble = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
  return boost::math::ibeta_inv(failures + 1.0, static_cast<double>(runs - failures), 1 - tail, InDouble());
}

}  // namespace

Interval rate_interval(int failures, int runs) {
  return {.low = 1 - highest_rate(runs - failures, runs, 0.025), .high = highest_rate(failures, runs, 0.025)};
}

double rate_upper_bound(int failures, int runs) { return highest_rate(failures, runs, 0.05); }

int runs_to_bound(double rate) {
  if (rate >= 1) return 1;
  return static_cast<int>(std::min(std::floor(std::log(0.05) / std::log1p(-std::max(rate, 1e-9))) + 1, 2e9));
}

// The average fit over the true rates' fit is a martingale, to which Ville's inequality applies, and the best
// common rate fits no worse than the true ones. The weights favour what tests mostly do: one side always
// fails, or the other never does.
double more_failures_p_value(Failures a, Failures b) {
  if (!fails_more(a, b)) return 1;
  const double apart = log_average_fit({a.runs - a.failed, a.runs}, 0.25) + log_average_fit(b, 0.5);
  return std::min(1.0, std::exp(log_best_fit(pooled(a, b)) - apart));
}

double lead_in_failures(Failures a, Failures b) {
  const double gain = log_best_fit(a) + log_best_fit(b) - log_best_fit(pooled(a, b));
  return std::sqrt(2 * std::max(gain, 0.0)) * (fails_more(a, b) ? 1 : -1);
}

}  // namespace holdfast::stats
