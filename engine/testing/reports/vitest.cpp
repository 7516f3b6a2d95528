// What Vitest's verbose reporter prints. Its other reporters leave out the tests that pass.
#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/testing/reports/formats.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::testreports {

std::optional<Report> read_vitest(std::string_view text) {
  if (!contains(text, " Test Files ")) return std::nullopt;
  static const Regex total_line(R"((?m)^ +Tests  .*\((\d{1,9})\)\r?$)");
  static const Regex test_row(
      R"((?m)^ ([✓×↓□]) (?:\|[^|\n]+\| )?(\S+\.\w+)(?::\d+(?::\d+)?)? > (.+?)(?: \d+ms)?( \(retry x\d+\))?(?: \(repeat x\d+\))?\r?$((?:\n   → .*)*))");
  const auto total = total_line.find(text);
  const auto rows = test_row.find_all(text);
  if (total.empty() || rows.empty()) return std::nullopt;
  Report report;
  for (const auto& row : rows) {
    enforce_limits(report.cases.size() + 1, 0);
    Case& test = report.cases.emplace_back(Case{.id = nested(row[2], row[3]),
                                                .name = std::string(row[3]),
                                                .group = std::string(row[2]),
                                                .passed = row[1] == "✓" ? 1 : 0,
                                                .failed = row[1] == "×" || !row[4].empty() ? 1 : 0,
                                                .place = {.file = std::string(row[2])}});
    test.skipped = test.passed + test.failed == 0 ? 1 : 0;
    if (test.failed > 0) describe_failure(test, "", replace_all(row[5], "→ ", ""));
  }
  if (std::stoul(std::string(total[1])) != rows.size()) {
    report.defects.push_back(
        {Flaw::incomplete, fmt::format("Vitest counts {} tests, and lists {}", total[1], rows.size())});
  }
  return report;
}

}  // namespace holdfast::testreports
