#include "engine/writers/change_table.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/writers/wording.hpp"

namespace holdfast::writers::wording {
namespace {

using report::Movement;

constexpr std::size_t few_changes = 5;
/// For each movement, in its order.
constexpr std::array<std::size_t, 6> most_shown{20, 10, 10, 10, 5, 0};
constexpr std::string_view unsupported = "~";

std::string standing_of(const report::Change& change) {
  if (change.movement == Movement::beyond_limit) return "beyond a limit";
  if (change.movement == Movement::allowed) return "allowed";
  const auto verdict = change.number->verdict.value_or(report::Verdict::inconclusive);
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
  // Both in one unit, so that they can be compared at a glance.
  const Scale scale =
      scale_for(std::min(std::abs(comparison.base_median), std::abs(number.median)), number.unit);
  ChangeRow row{
      .number = &number,
      .movement = moved.movement,
      .name = number.name,
      .base = scale.written(comparison.base_median),
      .head = report::medians_agree(moved) ? scale.written(number.median) : std::string(head_withheld),
      .change = supported ? change(comparison.change, speed) : std::string(unsupported),
      .interval = interval(comparison, speed),
      .standing = standing_of(moved),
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

std::optional<ChangeRow> mean_row(const std::vector<report::Change>& changes, bool speeds) {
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
  const bool speeds = report::all_speeds(changes);
  ChangeTable table{.mean = mean_row(changes, speeds)};
  if (const auto headline = report::headline(check); changes.size() > 1 && check.summary != headline)
    table.headline = headline;
  std::array<std::size_t, most_shown.size()> seen{};
  std::vector<report::Change> folded;
  for (const auto& moved : changes) {
    const auto kind = static_cast<std::size_t>(moved.movement);
    const bool shown = changes.size() <= few_changes || ++seen.at(kind) <= most_shown.at(kind);
    (shown ? table.shown : table.folded).push_back(row_of(moved));
    if (!shown) folded.push_back(moved);
  }
  table.folded_counts = report::count_movements(folded, speeds);
  return table;
}

std::string legend(const std::vector<ChangeRow>& rows) {
  std::vector<std::string> parts;
  if (std::ranges::any_of(rows, [](const auto& row) { return row.change == unsupported; }))
    parts.push_back(fmt::format("{} means within the noise", unsupported));
  if (std::ranges::any_of(rows, [](const auto& row) { return row.head == head_withheld; }))
    parts.push_back(fmt::format(
        "{} replaces a time that noise made misleading; the change is measured pair by pair", head_withheld));
  return join(parts, "; ");
}

}  // namespace holdfast::writers::wording
