#pragma once
// Whether head is worse than the base, from pairs of runs.

#include <vector>

#include "engine/stats/sign_test.hpp"
#include <holdfast/report/model.hpp>

namespace holdfast::checks::bench {

inline constexpr double error_budget = 0.01;
/// The fewest pairs that can give `held`.
inline constexpr int fewest_pairs_to_hold = 9;
/// A verdict stands only once the pairs that were run alone lean its way by this many.
inline constexpr int lead_to_hold = 3;
inline constexpr int lead_to_break = 5;

/// In rising order of how truly it shows the benchmark as its authors run it.
enum class PairKind { shared, alone, longer_alone };

/// One number's pairs, all in one unit. Head may be worse by `fraction` of the base plus `amount`.
struct PairedValues {
  std::vector<double> head{};
  std::vector<double> base{};
  bool higher_is_better = false;
  double fraction = 0;
  double amount = 0;
  double step = 0;                ///< what the values were rounded to; 0 if they are exact
  std::vector<PairKind> kinds{};  ///< pair by pair; with none, all are `longer_alone`
  bool always_tested = false;     ///< a timing, whose equal values are no sign that it is constant
  bool awaits_layouts = false;    ///< a slowdown that could be layout has yet to be seen in other layouts
};

/// Pair by pair, as fractions of the base that are positive when head is worse.
std::vector<double> relative_changes(const PairedValues& paired);
bool is_worse(const PairedValues& paired, std::size_t pair);
/// Moving a tight loop can double its time, and no more is put down to layout.
bool could_be_layout(const PairedValues& paired);

/// Whether head is worse by over half its threshold in the one layout seen so far. A lucky layout may hide
/// the rest.
bool layout_may_hide_more(const PairedValues& paired);

enum class Conclusion { open, held, broken, too_coarse };

struct Decision {
  Conclusion conclusion = Conclusion::open;
  int worse = 0;
  int no_worse = 0;
  // What the sign test has shown at any time.
  bool shows_worse = false;
  bool shows_no_worse = false;
  int alone_lead = 0;   ///< of the pairs alone, those no worse less those worse
  int longer_lead = 0;  ///< of the longer ones, those worse less those no worse

  bool leans_worse() const { return worse > no_worse; }
};

/// Judges the comparisons of one check, which share an error budget of 1% for `broken`. Each has 1% for
/// `held`.
class PairedTest {
 public:
  /// `first_runs` is how many equal values make a number constant. `looks` is how many tests each comparison
  /// may be given.
  PairedTest(const std::vector<const PairedValues*>& comparisons, int first_runs, std::size_t looks = 1);

  /// What the earliest decisive pair made it; later pairs change nothing.
  Decision decide(const PairedValues& paired) const;
  /// Whether it is compared exactly, with no test.
  bool is_exact(const PairedValues& paired) const;
  /// Whether its steps are coarser than half its threshold.
  static bool is_coarse(const PairedValues& paired);
  /// Whether, of the pairs that are far from the threshold, more are worse than chance allows.
  bool has_tail(const PairedValues& paired) const;
  report::Comparison comparison(const PairedValues& paired) const;
  /// The fewest pairs that can give `broken`.
  int fewest_pairs() const { return worse_->fewest_pairs(); }

 private:
  std::size_t first_runs_;
  stats::SignTest* worse_;
  stats::SignTest* no_worse_;
};

}  // namespace holdfast::checks::bench
