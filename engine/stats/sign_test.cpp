#include "engine/stats/sign_test.hpp"

#include <algorithm>
#include <cmath>

#include <boost/math/distributions/normal.hpp>
#include <boost/math/special_functions/beta.hpp>

namespace holdfast::stats {

double log_sign_evidence(int k, int n) {
  // Boost would otherwise work in long double, which is several times slower and no use here.
  using InDouble = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
  const double a = k + 1, b = n - k + 1;
  const double log_beta = std::lgamma(a) + std::lgamma(b) - std::lgamma(a + b);
  const double log_integral = log_beta + std::log(boost::math::ibetac(a, b, 0.5, InDouble()));
  return (n + 1) * std::log(2.0) + log_integral;
}

SignTest::SignTest(double error_rate) : log_goal_(-std::log(error_rate)) {}

int SignTest::needed(int n) {
  // One more pair raises the need by one or leaves it, so each n costs a single evaluation.
  for (int next = static_cast<int>(needed_.size()); next <= n; ++next) {
    const int k = needed_.back();
    needed_.push_back(log_sign_evidence(k, next) >= log_goal_ ? k : k + 1);
  }
  return needed_[static_cast<std::size_t>(n)];
}

int SignTest::fewest_pairs(int k, int n) {
  int more = 0;
  while (!shows(k + more, n + more)) ++more;
  return more;
}

std::optional<Interval> SignTest::median_interval(std::vector<double> values) {
  const auto k = static_cast<std::size_t>(needed(static_cast<int>(values.size())));
  if (k > values.size()) return std::nullopt;
  std::sort(values.begin(), values.end());
  return Interval{.low = values[values.size() - k], .high = values[k - 1]};
}

double deviation_from_median_distance(double distance) {
  return distance / quantile(boost::math::normal(), 0.75);
}

double decisive_margin(int pairs, double error_rate) {
  SignTest test(error_rate);
  int needed = pairs;
  while (test.shows(needed - 1, pairs)) --needed;
  // The chance of at least k of n is the incomplete beta function of the chance of one.
  const double chance =
      boost::math::ibeta_inv(static_cast<double>(needed), static_cast<double>(pairs - needed + 1), 0.95);
  return quantile(boost::math::normal(), chance);
}

}  // namespace holdfast::stats
