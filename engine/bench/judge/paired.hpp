#pragma once
// Whether head is worse than the base, from the pairs of one stage.

#include <vector>

#include "engine/stats/sign_test.hpp"
#include <holdfast/report/model.hpp>

namespace holdfast::checks::bench {

inline constexpr double error_budget = 0.01;
/// The fewest pairs that can give `held`.
inline constexpr int fewest_pairs_to_hold = 9;

/// One number's pairs, all in one unit. Head may be worse by `fraction` of the base plus `amount`. A negative
/// fraction asks it to be better.
struct PairedValues {
  std::vector<double> head{};
  std::vector<double> base{};
  bool higher_is_better = false;
  double fraction = 0;
  double amount = 0;
  double step = 0;             ///< what the values were rounded to; 0 if they are exact
  bool always_tested = false;  ///< a timing, whose equal values are no sign that it is constant
  bool is_linked = false;      ///< a timing that the layout of the code can sway
  bool may_relink = false;     ///< its benchmark may have a stage in other layouts
  std::size_t stage = 0;       ///< from 1; 0 if there can be no other, so that it has all of the error
};

/// Pair by pair, as fractions of the base that are positive when head is worse.
std::vector<double> relative_changes(const PairedValues& paired);
/// The same for the two sides' sums.
double change_of_mean(const PairedValues& paired);
/// How many more pairs are worse than the threshold than are within it.
int lead_of_worse(const PairedValues& paired);
/// The same for a threshold that is stricter by half.
int lead_of_suspects(PairedValues paired);
/// The mean lead over every way to pair the same runs, which varies less where they are few and noisy.
double lead_across_pairs(PairedValues paired);
/// Of the pairs that are far from the threshold, how many more are worse than better; 0 unless they also put
/// the mean past it. Where chance `may_double` a value, as layout may, far is more than that.
int lead_of_outliers(const PairedValues& paired, bool may_double);
/// Moving a tight loop can double its time, and no more is put down to layout.
bool could_be_layout(const PairedValues& paired);
/// Whether head seems worse by over half its threshold, or better by all of it, and by no more than layout
/// could make it. Either side's layout may be the cause, or may hide a slowdown. Unless it goes by how the
/// pairs lean, only a slowdown counts, and chance must be unlikely.
bool is_layout_suspect(const PairedValues& paired, bool goes_by_lean);

enum class Conclusion { open, held, broken, too_coarse };

struct Decision {
  Conclusion conclusion = Conclusion::open;
  bool by_outliers = false;  ///< it is they that break it, or that keep it open
  int lacking = 0;           ///< the fewest further pairs that could decide its median
};

/// Judges the comparisons of one check. Over all their stages, they share an error of 1% for `broken`, and
/// each has 1% for `held`.
class PairedTest {
 public:
  /// `first_runs` is how many equal values make a number constant.
  PairedTest(const std::vector<const PairedValues*>& comparisons, int first_runs);

  /// What the earliest decisive pair made it; later pairs change nothing.
  Decision decide(const PairedValues& paired) const;
  /// Whether it is compared exactly, with no test.
  bool is_exact(const PairedValues& paired) const;
  /// Whether its steps are coarser than half its threshold.
  static bool is_coarse(const PairedValues& paired);
  report::Comparison comparison(const PairedValues& paired) const;
  /// The fewest pairs of its stage that can give `broken`.
  int fewest_pairs(const PairedValues& paired) const;

 private:
  std::size_t first_runs_;
  double tested_ = 1;  ///< how many numbers share the error
};

}  // namespace holdfast::checks::bench
