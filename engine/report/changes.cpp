#include "engine/report/changes.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <set>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/report/rules.hpp"
#include <holdfast/numbers/units.hpp>

namespace holdfast::report {
namespace {

/// A slowdown of this size is worth a reader's look, whatever the rule allows.
constexpr double notable_change = 0.05;
constexpr double medians_tolerance = 0.02;

using Subjects = std::set<std::string_view>;

Subjects subjects_of(const CheckResult& check, const Rule& rule) {
  Subjects subjects;
  for (const auto& finding : check.findings) {
    if (finding.is(rule)) subjects.insert(finding.subject);
  }
  return subjects;
}

Movement movement_of(const Number& number, const Comparison& comparison, const Subjects& regressed,
                     const Subjects& accepted) {
  // A number's verdict covers all its rules. Only the finding tells which of them it broke.
  if (number.verdict == Verdict::broken)
    return regressed.contains(number.name) ? Movement::worse : Movement::beyond_limit;
  if (number.verdict != Verdict::held) return Movement::undecided;
  if (!is_supported(comparison)) return Movement::unchanged;
  if (comparison.change < 0)
    return -comparison.change >= comparison.threshold ? Movement::better : Movement::unchanged;
  return comparison.change >= notable_change || accepted.contains(number.name) ? Movement::allowed
                                                                               : Movement::unchanged;
}

double prominence(const Change& change) {
  constexpr double unbounded = std::numeric_limits<double>::max();
  const Comparison& comparison = *change.comparison;
  const double size = change.movement == Movement::undecided ? comparison.high.value_or(unbounded)
                      : change.movement == Movement::better  ? -comparison.change
                                                             : comparison.change;
  return std::isnan(size) ? unbounded : size;
}

/// The first release's reports, which count no pairs, do not say which way a number points.
bool points_up(const Change& change) {
  if (change.comparison->higher_is_better || change.comparison->pairs > 0)
    return change.comparison->higher_is_better;
  const auto better = numbers::better_by_unit(change.number->unit);
  if (better != numbers::Better::unknown) return better == numbers::Better::higher;
  return (change.number->median - change.comparison->base_median) * change.comparison->change < 0;
}

/// The logarithm of head's cost over the base's; not finite if there is no such ratio.
double log_cost(const Change& change, std::optional<double> worse_by) {
  if (!worse_by || change.comparison->base_median == 0) return std::numeric_limits<double>::quiet_NaN();
  return points_up(change) ? -std::log1p(-*worse_by) : std::log1p(*worse_by);
}

}  // namespace

std::vector<Change> changes_of(const CheckResult& check) {
  const Subjects regressed = subjects_of(check, rules::regression);
  const Subjects accepted = subjects_of(check, rules::slowdown_accepted);
  std::vector<Change> changes;
  for (const auto& number : check.numbers) {
    if (const auto& comparison = number.comparison)
      changes.push_back({&number, &*comparison, movement_of(number, *comparison, regressed, accepted)});
  }
  Subjects timed;
  for (const auto& change : changes) timed.insert(change.number->name);
  std::erase_if(changes, [&](const Change& change) {
    const std::string_view name = change.number->name;
    return change.movement == Movement::unchanged && name.ends_with(allocations_suffix) &&
           timed.contains(name.substr(0, name.size() - allocations_suffix.size()));
  });
  std::ranges::stable_sort(changes, {},
                           [](const Change& each) { return std::pair(each.movement, -prominence(each)); });
  return changes;
}

std::string headline(const CheckResult& check) {
  auto changes = changes_of(check);
  if (changes.empty()) return "";
  const bool speeds = std::ranges::all_of(changes, is_speed);
  // Otherwise a check that did not hold could be headed "all unchanged".
  for (const auto& number : check.numbers) {
    if (number.comparison || number.verdict <= Verdict::held) continue;
    changes.push_back(
        {.number = &number,
         .movement = number.verdict == Verdict::broken ? Movement::beyond_limit : Movement::undecided});
  }
  return count_movements(changes, speeds);
}

std::string count_movements(const std::vector<Change>& changes, bool speeds) {
  const std::array words{std::pair(Movement::worse, speeds ? "slower" : "worse"),
                         std::pair(Movement::beyond_limit, "beyond a limit"),
                         std::pair(Movement::allowed, speeds ? "slower but allowed" : "worse but allowed"),
                         std::pair(Movement::better, speeds ? "faster" : "better"),
                         std::pair(Movement::unchanged, "unchanged"),
                         std::pair(Movement::undecided, "undecided")};
  std::vector<std::string> parts;
  for (const auto& [movement, word] : words) {
    const auto count = std::ranges::count(changes, movement, &Change::movement);
    if (count > 0) parts.push_back(fmt::format("{} {}", count, word));
  }
  return join(parts, ", ");
}

bool is_supported(const Comparison& comparison) {
  return (comparison.change > 0 && comparison.low.value_or(0) > 0) ||
         (comparison.change < 0 && comparison.high.value_or(0) < 0);
}

bool is_speed(const Change& change) {
  const std::string& unit = change.number->unit;
  return points_up(change) ? numbers::better_by_unit(unit) == numbers::Better::higher
                           : numbers::is_time(unit);
}

bool medians_agree(const Change& change) {
  const Comparison& comparison = *change.comparison;
  if (comparison.base_median == 0) return true;
  const double rise = (change.number->median - comparison.base_median) / std::abs(comparison.base_median);
  const double worse_by = points_up(change) ? -rise : rise;
  if (is_supported(comparison) && worse_by * comparison.change <= 0) return false;
  return std::abs(worse_by - comparison.change) <= medians_tolerance * std::max(1.0, comparison.change);
}

std::optional<MeanChange> geometric_mean(const std::vector<Change>& changes) {
  MeanChange mean;
  double middle = 0;
  double low = 0;
  double high = 0;
  for (const auto& change : changes) {
    const double cost = log_cost(change, change.comparison->change);
    if (!std::isfinite(cost)) continue;
    ++mean.numbers;
    middle += cost;
    low += log_cost(change, change.comparison->low);
    high += log_cost(change, change.comparison->high);
  }
  if (mean.numbers < 2) return std::nullopt;
  const auto averaged = [&](double sum) { return std::expm1(sum / static_cast<double>(mean.numbers)); };
  mean.comparison.change = averaged(middle);
  if (std::isfinite(low)) mean.comparison.low = averaged(low);
  if (std::isfinite(high)) mean.comparison.high = averaged(high);
  return mean;
}

}  // namespace holdfast::report
