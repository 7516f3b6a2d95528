#pragma once
// Finds the numbers that each rule is about, and puts the rule in their units.

#include <optional>
#include <vector>

#include <holdfast/checks/bench/observations.hpp>
#include <holdfast/checks/bench/paired.hpp>
#include <holdfast/checks/bench/spec.hpp>

namespace holdfast::checks::bench {

struct Target {
  const Hold* hold = nullptr;
  const Series* series = nullptr;
  std::optional<double> max{};
  std::optional<double> min{};
  std::optional<Contest> contest{};
  numbers::Quantity threshold{};  ///< of the contest, as written
  const Series* base = nullptr;
  double base_scale = 1;  ///< puts the base's values in head's unit
  Placement placement = Placement::alone;
  PairKind least_kind = PairKind::shared;  ///< those below it have been overruled
  bool relinked = false;                   ///< the contest is of pairs in other layouts
};

/// False for a number that another shard judges.
bool is_ours(const Observations& seen, const Series& series);

/// Raises in `result` whatever stands in the way. Unless that makes it `untrusted` or `broken`, the targets
/// can be judged.
std::vector<Target> find_targets(const Spec& spec, const Observations& seen, report::Check& result);

/// A value of `series` in the unit of a hold's quote.
double in_quoted_unit(double value, const Series& series, const Hold& hold);

/// Raises a finding about one number, at a rule's place.
report::Finding& raise_on(report::Check& result, const report::Rule& rule, const Place& place,
                          const std::string& name, const std::string& message);

}  // namespace holdfast::checks::bench
