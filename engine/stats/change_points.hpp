#pragma once
// Steps in a series whose noise is learnt from the series itself.

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace holdfast::stats {

/// How a point was compared with the one before.
struct Precision {
  double margin = 0;  ///< half the width of its 99% interval; not above zero if there is none
  int pairs = 0;      ///< 0 if that is not known
};

struct Step {
  std::size_t at = 0;  ///< the first point of the new level
  double size = 0;
};

struct Steps {
  std::vector<Step> steps{};
  double noise = 0;    ///< a robust standard deviation of the difference between neighbours
  double overall = 0;  ///< from the first level to the last
  /// A standard deviation of that, from noise alone. None if the series is too short to tell noise from
  /// change.
  std::optional<double> doubt{};
};

/// `levels` are logarithms. `chained` says that each was measured against the one before, so that errors add
/// up.
Steps find_steps(std::span<const double> levels, std::span<const Precision> precisions, bool chained);

}  // namespace holdfast::stats
