#pragma once
// A sign test that may be looked at after every pair without raising its error rate.

#include <optional>
#include <vector>

#include "engine/stats/rates.hpp"

namespace holdfast::stats {

/// With k of n pairs on one side, the log of the likelihood ratio of a uniform mixture of p in (½, 1) against
/// p = ½. While p is at most ½, the chance that the ratio ever reaches 1/α is at most α (Ville's inequality).
double log_sign_evidence(int k, int n);

class SignTest {
 public:
  explicit SignTest(double error_rate);

  /// Whether k of n pairs on one side show that most pairs fall there.
  bool shows(int k, int n) { return k >= needed(n); }
  /// The fewest pairs that can show anything, if they follow n of which k are on that side.
  int fewest_pairs(int k = 0, int n = 0);
  /// Where the median of `values` lies, with this test's error rate on each side. None if they are too few.
  std::optional<Interval> median_interval(std::vector<double> values);

 private:
  /// The least k that shows(k, n); above n if there is none.
  int needed(int n);

  double log_goal_;
  std::vector<int> needed_{1};
};

// What the sign test can decide, if the noise of a pair is normal.
/// The standard deviation of normal noise whose median distance from zero is this. Outliers do not move it.
double deviation_from_median_distance(double distance);

/// How many standard deviations the threshold must lie from the true change, for a sign test with this error
/// rate to decide within `pairs` 19 times in 20. `pairs` must be enough to decide anything.
double decisive_margin(int pairs, double error_rate);

}  // namespace holdfast::stats
