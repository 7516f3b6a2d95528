#include <cmath>

#include <boost/math/special_functions/beta.hpp>

#include "engine/stats/rates.hpp"

namespace holdfast::stats {
namespace {

// Boost would otherwise work in long double, which is several times slower and no use here.
using InDouble = boost::math::policies::policy<boost::math::policies::promote_double<false>>;

}  // namespace

double beta_quantile(double a, double b, double probability) {
  return boost::math::ibeta_inv(a, b, probability, InDouble());
}

double log_beta_tail(double a, double b, double from) {
  return std::lgamma(a) + std::lgamma(b) - std::lgamma(a + b) +
         std::log(boost::math::ibetac(a, b, from, InDouble()));
}

}  // namespace holdfast::stats
