#pragma once

#include <holdfast/checks/bench/spec.hpp>

namespace holdfast::checks::bench {

/// The part of a check's promises that one measurement is about.
struct Focus {
  /// Which of a rule's thresholds the other side is compared by.
  enum class Threshold { none, regress, drift, tighter };

  Threshold threshold = Threshold::none;
  bool limits = false;
  bool quotes = false;
  /// `accept` and `rule_out` speak of one change against its own base.
  bool is_of_change = false;
  std::optional<std::size_t> rule{};  ///< only this entry of `hold`,
  std::string number{};               ///< and only on this number
};

/// The check with no other rules. Entries that define a number for those stay.
Spec focused(Spec spec, const Focus& focus);

}  // namespace holdfast::checks::bench
