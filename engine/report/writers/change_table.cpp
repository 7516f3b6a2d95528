#include "engine/report/writers/change_table.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/report/writers/wording.hpp"
#include <holdfast/numbers/units.hpp>

namespace holdfast::writers::wording {
namespace {

using report::Movement;

constexpr std::size_t few_changes = 5;
/// For each movement, in its order.
constexpr std::array<std::size_t, 6> most_shown{20, 10, 10, 10, 5, 0};
constexpr std::string_view unsupported = "~";
constexpr std::string_view worked_out = "≈ ";

std::string standing_of(const report::Change& change, report::Verdict verdict) {
  if (change.movement == Movement::beyond_limit) return "beyond a limit";
  if (change.movement == Movement::allowed) return "allowed";
  if (const auto& doubt = change.comparison->doubt) {
    constexpr std::array why{"too few pairs", "too noisy", "near the threshold", "some far worse runs",
                             "not confirmed alone"};
    return fmt::format("undecided: {}", why.at(static_cast<std::size_t>(*doubt)));
  }
  return std::string(verdict == report::Verdict::inconclusive ? "undecided" : name_of(verdict));
}

std::string pairs_of(const report::Number& number, const report::Comparison& comparison) {
  const auto pairs =
      std::max(static_cast<std::size_t>(std::max(comparison.pairs, 0)), comparison.base_samples.size());
  return fmt::format("{}{}{}", pairs, number.pairing == report::Pairing::together ? " together" : "",
                     comparison.layouts > 1 ? fmt::format(", {} layouts", comparison.layouts) : "");
}

ChangeRow row_of(const report::Change& moved) {
  const report::Number& number = *moved.number;
  const report::Comparison& comparison = *moved.comparison;
  const bool speed = report::is_speed(moved);
  const bool supported = report::is_supported(comparison);
  const auto verdict = number.verdict.value_or(report::Verdict::inconclusive);
  // Both in one unit, so that they can be compared at a glance.
  const ShownUnit scale =
      scale_for(std::min(std::abs(comparison.base_median), std::abs(number.median)), number.unit);
  ChangeRow row{
      .number = &number,
      .movement = moved.movement,
      .verdict = verdict,
      .name = number.name,
      .base = scale.written(comparison.base_median),
      .head = report::medians_agree(moved)
                  ? scale.written(number.median)
                  : std::string(worked_out) +
                        scale.written(comparison.base_median *
                                      (1 + comparison.change * (comparison.higher_is_better ? -1 : 1))),
      .change = supported ? change(comparison.change, speed) : std::string(unsupported),
      .interval = interval(comparison, speed),
      .standing = standing_of(moved, verdict),
      .pairs = pairs_of(number, comparison),
      .stands_out =
          supported && moved.movement <= Movement::better && moved.movement != Movement::beyond_limit};
  // A move away from zero has a direction, but no percentage.
  if (supported && comparison.base_median == 0) {
    row.change = direction(comparison.change, speed);
    row.interval = "from zero";
  }
  return row;
}

std::optional<ChangeRow> mean_row(std::vector<report::Change> changes) {
  // Times and sizes have no common mean.
  const bool speeds = std::ranges::any_of(changes, report::is_speed);
  std::erase_if(changes,
                [&, unit = changes.empty() ? "" : changes.front().number->unit](const report::Change& each) {
                  return speeds ? !report::is_speed(each) : !numbers::convert(1, each.number->unit, unit);
                });
  const auto mean = report::geometric_mean(changes);
  if (!mean) return std::nullopt;
  const bool supported = report::is_supported(mean->comparison);
  const std::string estimate = change(mean->comparison.change, speeds);
  return ChangeRow{.name = fmt::format("geometric mean of {}", mean->numbers),
                   .change = supported ? estimate : std::string(unsupported),
                   .interval = supported ? interval(mean->comparison, speeds) : "best guess " + estimate};
}

}  // namespace

std::vector<ChangeRow> ChangeTable::open_rows() const {
  auto rows = shown;
  if (mean) rows.push_back(*mean);
  return rows;
}

ChangeTable change_table(const report::CheckResult& check) {
  const auto changes = report::changes_of(check);
  ChangeTable table{.mean = mean_row(changes)};
  if (const auto headline = report::headline(check); changes.size() > 1 && check.summary != headline)
    table.headline = headline;
  std::array<std::size_t, most_shown.size()> seen{};
  std::vector<report::Change> folded;
  std::map<std::string_view, const report::Number*> allocations;
  for (const auto& number : check.numbers) {
    if (number.name.ends_with(report::allocations_suffix)) allocations.emplace(number.name, &number);
  }
  for (const auto& moved : changes) {
    const auto kind = static_cast<std::size_t>(moved.movement);
    const bool shown = changes.size() <= few_changes || ++seen.at(kind) <= most_shown.at(kind);
    ChangeRow& row = (shown ? table.shown : table.folded).emplace_back(row_of(moved));
    if (const auto found = allocations.find(row.name + std::string(report::allocations_suffix));
        found != allocations.end()) {
      const report::Number& count = *found->second;
      row.allocations = quantity(count.median, "");
      if (count.comparison && count.comparison->base_median != count.median)
        row.allocations.insert(0, quantity(count.comparison->base_median, "") + " → ");
    }
    if (!shown) folded.push_back(moved);
  }
  table.folded_counts = report::count_movements(folded, std::ranges::all_of(changes, report::is_speed));
  return table;
}

std::string legend(const std::vector<ChangeRow>& rows) {
  std::vector<std::string> parts;
  if (std::ranges::any_of(rows, [](const auto& row) { return row.change == unsupported; }))
    parts.push_back(fmt::format("{} means within the noise", unsupported));
  if (std::ranges::any_of(rows, [](const auto& row) { return row.head.starts_with(worked_out); }))
    parts.push_back(fmt::format("{}is the base with the change applied, where head's own few runs were noisy",
                                worked_out));
  return join(parts, "; ");
}

}  // namespace holdfast::writers::wording
