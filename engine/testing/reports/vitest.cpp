// What Vitest's verbose reporter prints. Its other reporters leave out the tests that pass.
#include "engine/base/text.hpp"
#include "engine/testing/reports/formats.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::testreports {
namespace {

const Regex& vitest_total() {
  static const Regex total(R"((?m)^ +Tests  .*\((\d{1,9})\)\r?$)");
  return total;
}

const Regex& vitest_row() {
  static const Regex row(
      R"((?m)^ ([✓×↓□]) (?:\|[^|\n]+\| )?(\S+\.\w+)(?::\d+(?::\d+)?)? > (.+?)(?: \d+ms)?( \(retry x\d+\))?(?: \(repeat x\d+\))?\r?$((?:\n   → .*)*))");
  return row;
}

}  // namespace

bool looks_like_vitest(std::string_view text) {
  return contains(text, " Test Files ") && vitest_total().found_in(text) && vitest_row().found_in(text);
}

Report read_vitest(std::string_view text) {
  Report report;
  for (const auto& row : vitest_row().find_all(text)) {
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
  const auto total = vitest_total().find(text);
  if (!total.empty() && std::stoul(std::string(total[1])) != report.cases.size()) {
    report.defects.push_back({Flaw::incomplete, "Vitest counts " + std::string(total[1]) +
                                                    " tests, and lists " +
                                                    std::to_string(report.cases.size())});
  }
  return report;
}

}  // namespace holdfast::testreports
