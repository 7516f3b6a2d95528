#pragma once
// A check's comparisons as the rows that the terminal, Markdown and HTML all show. The text is not yet
// escaped.

#include <optional>
#include <string>
#include <vector>

#include "engine/report/changes.hpp"

namespace holdfast::writers::wording {

struct ChangeRow {
  const report::Number* number = nullptr;  ///< null for the geometric mean
  report::Movement movement = report::Movement::unchanged;
  report::Verdict verdict = report::Verdict::inconclusive;
  std::string name{};
  std::string base{};
  std::string head{};         ///< worked out from the change, where its own runs would contradict that
  std::string change{};       ///< "12% slower", or "~" if the interval does not support it
  std::string interval{};     ///< "9.1% to 14% slower"
  std::string standing{};     ///< "broken", "allowed", "undecided", …
  std::string pairs{};        ///< "24 together, 4 layouts"
  std::string allocations{};  ///< "3", or "3 → 4"
  bool stands_out = false;    ///< a decided change that matters, and the only kind that may be bold
};

struct ChangeTable {
  std::string headline{};  ///< empty if the check's summary says it already
  std::vector<ChangeRow> shown{};
  std::optional<ChangeRow> mean{};
  std::vector<ChangeRow> folded{};
  std::string folded_counts{};  ///< "126 unchanged, 95 undecided"

  bool has_moved() const { return !shown.empty() && shown.front().movement != report::Movement::unchanged; }
  /// `shown`, then the mean.
  std::vector<ChangeRow> open_rows() const;
};

/// What changed is shown, as far as a screen holds it, and the rest is folded. Of a few numbers none is
/// folded.
ChangeTable change_table(const report::CheckResult& check);
/// Explains the signs that these rows use; empty if they use none.
std::string legend(const std::vector<ChangeRow>& rows);

}  // namespace holdfast::writers::wording
