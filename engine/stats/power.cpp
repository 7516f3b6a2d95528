
#include <boost/math/distributions/normal.hpp>
#include <boost/math/special_functions/beta.hpp>

#include "engine/stats/sign_test.hpp"

namespace holdfast::stats {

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
