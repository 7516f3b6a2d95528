#pragma once
// The beta distribution, behind one small file because Boost.Math is slow to compile.

namespace holdfast::stats {

double beta_quantile(double a, double b, double probability);
/// The log of the integral of p^(a-1) (1-p)^(b-1) from `from` to 1.
double log_beta_tail(double a, double b, double from);

}  // namespace holdfast::stats
