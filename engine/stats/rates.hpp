#pragma once
// What counts of failures prove, for independent runs.

namespace holdfast::stats {

struct Interval {
  double low = 0;
  double high = 0;
};

/// The two-sided 95% Clopper-Pearson interval of a rate.
Interval rate_interval(int failures, int runs);
/// The one-sided 95% upper bound: 0 of 20 gives 0.139.
double rate_upper_bound(int failures, int runs);
/// How many runs without a failure put that bound below `rate`: 59 for 5%.
int runs_to_bound(double rate);

struct Failures {
  int failed = 0;
  int runs = 0;
};

/// The one test of two rates. If `a` fails no more often than `b`, the chance that this is ever below α is at
/// most α: however often it is looked at, and whichever side gets each next run.
double more_failures_p_value(Failures a, Failures b);
/// By about how many standard errors `a` fails more. It tells whether more runs are worth making, and shows
/// nothing.
double lead_in_failures(Failures a, Failures b);

}  // namespace holdfast::stats
