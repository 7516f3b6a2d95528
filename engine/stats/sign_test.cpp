#include "engine/stats/sign_test.hpp"

#include <algorithm>
#include <cmath>

namespace holdfast::stats {

double log_sign_evidence(int k, int n) {
  return (n + 1) * std::log(2.0) + log_beta_tail(k + 1, n - k + 1, 0.5);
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

int SignTest::fewest_pairs() {
  int n = 1;
  while (!shows(n, n)) ++n;
  return n;
}

std::optional<Interval> SignTest::median_interval(std::vector<double> values) {
  const auto k = static_cast<std::size_t>(needed(static_cast<int>(values.size())));
  if (k > values.size()) return std::nullopt;
  std::sort(values.begin(), values.end());
  return Interval{.low = values[values.size() - k], .high = values[k - 1]};
}

}  // namespace holdfast::stats
