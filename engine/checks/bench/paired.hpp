#pragma once
// Whether head is worse than the base, from pairs of runs.

#include <vector>

#include <holdfast/report/model.hpp>
#include <holdfast/stats/sign_test.hpp>

namespace holdfast::checks::bench {

/// One number's pairs, all in one unit. Head may be worse by `fraction` of the base plus `amount`.
struct Contest {
  std::vector<double> head{};
  std::vector<double> base{};
  bool higher_is_better = false;
  double fraction = 0;
  double amount = 0;
  double step = 0;  ///< what the values were rounded to; 0 if they are exact
};

enum class Standing { open, held, broken, too_coarse };

/// Judges the contests of one check, which share an error budget of 1% for `broken`. Each has 1% for `held`.
class Referee {
 public:
  /// `first_runs` is how many equal values make a number constant.
  Referee(const std::vector<const Contest*>& contests, int first_runs);

  /// What the earliest decisive pair made it; later pairs change nothing.
  Standing standing(const Contest& contest) const;
  /// Whether it is compared exactly, with no test.
  bool is_exact(const Contest& contest) const;
  /// Whether its steps are coarser than half its threshold.
  static bool is_coarse(const Contest& contest);
  /// Whether, of the pairs that are far from the threshold, more are worse than chance allows.
  bool has_tail(const Contest& contest) const;
  report::Comparison comparison(const Contest& contest) const;
  /// The fewest pairs that can give `broken`.
  int fewest_pairs() const { return worse_->fewest_pairs(); }

 private:
  std::size_t first_runs_;
  stats::SignTest* worse_;
  stats::SignTest* no_worse_;
};

}  // namespace holdfast::checks::bench
