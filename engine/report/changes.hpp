#pragma once
// What a check's comparisons with the base come to, as figures that every format shares.

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include <holdfast/report/model.hpp>

namespace holdfast::report {

/// In the order in which a reader needs them.
enum class Movement {
  worse,         ///< the comparison broke its threshold
  beyond_limit,  ///< broken by another of its rules
  allowed,       ///< clearly worse, and held only by an `accept` entry or a wide threshold
  better,        ///< by at least the threshold, with the whole interval on that side
  undecided,
  unchanged
};

struct Change {
  const Number* number = nullptr;
  const Comparison* comparison = nullptr;
  Movement movement = Movement::unchanged;
};

inline constexpr std::string_view allocations_suffix = ":allocs";

/// The compared numbers by movement, the largest first; the undecided by the worst that they may be.
/// Allocations that are unchanged are left out, since they stand beside their benchmark's time.
std::vector<Change> changes_of(const CheckResult& check);

/// "2 slower, 3 faster, 126 unchanged". It is empty if nothing was compared.
std::string headline(const CheckResult& check);
/// The same for some of a check's changes. `speeds` chooses "slower" and "faster" over "worse" and "better".
std::string count_movements(const std::vector<Change>& changes, bool speeds);

/// Whether the interval lies wholly on one side of no change.
bool is_supported(const Comparison& comparison);
/// Whether worse means slower: a time that should fall, or a rate that should rise.
bool is_speed(const Change& change);
/// Whether the two medians tell the same story as the change. They need not: the change is the median over
/// all pairs, and they come from the runs alone, which may be few.
bool medians_agree(const Change& change);

struct MeanChange {
  Comparison comparison{};  ///< only the change and its interval
  std::size_t numbers = 0;  ///< those that start or end at zero have no ratio, and are left out
};

/// The geometric mean of the changes and of their intervals' ends, with a rate counted as the time that it
/// stands for. None for fewer than two numbers.
std::optional<MeanChange> geometric_mean(const std::vector<Change>& changes);

}  // namespace holdfast::report
