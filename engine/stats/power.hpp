#pragma once
// What the sign test can decide, if the noise of a pair is normal.

namespace holdfast::stats {

/// The standard deviation of normal noise whose median distance from zero is this. Outliers do not move it.
double deviation_from_median_distance(double distance);

/// How many standard deviations the threshold must lie from the true change, for a sign test with this error
/// rate to decide within `pairs` 19 times in 20. `pairs` must be enough to decide anything.
double decisive_margin(int pairs, double error_rate);

}  // namespace holdfast::stats
