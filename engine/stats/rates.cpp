#include "engine/stats/rates.hpp"

#include <algorithm>
#include <cmath>

namespace holdfast::stats {
namespace {

double log_choose(int n, int k) { return std::lgamma(n + 1) - std::lgamma(k + 1) - std::lgamma(n - k + 1); }

/// The rate at which as few failures as this have the chance `tail`.
double highest_rate(int failures, int runs, double tail) {
  if (failures >= runs) return 1;
  // The common case has a closed form, which matters in a suite of many thousand tests.
  if (failures == 0) return 1 - std::pow(tail, 1.0 / runs);
  return beta_quantile(failures + 1, runs - failures, 1 - tail);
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

double more_failures_p_value(int failures_a, int runs_a, int failures_b, int runs_b) {
  const int failures = failures_a + failures_b;
  double sum = 0;
  for (int in_a = failures_a; in_a <= std::min(failures, runs_a); ++in_a) {
    sum += std::exp(log_choose(runs_a, in_a) + log_choose(runs_b, failures - in_a) -
                    log_choose(runs_a + runs_b, failures));
  }
  return std::min(sum, 1.0);
}

}  // namespace holdfast::stats
