#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/report/html/parts.hpp"
#include "engine/report/writers/wording.hpp"

namespace holdfast::writers::html {
namespace {

constexpr std::size_t most_rows = 200;
/// Tests that never failed fill the grid up to this many rows.
constexpr std::size_t least_rows = 8;
constexpr std::size_t most_columns = 400;
constexpr std::size_t tests_listed = 20'000;

std::string history_of(const report::Test& test, std::size_t columns) {
  if (!test.history.empty()) return test.history;
  const char letter = test.failed > 0 ? (test.passed > 0 ? 'r' : 'f') : test.passed > 0 ? 'p' : 's';
  return std::string(columns, letter);
}

std::string runs_in_words(const report::Test& test) {
  if (wording::troubled(test)) return wording::failures(test);
  return test.passed > 0 ? fmt::format("passed {}", test.passed) : "skipped";
}

std::string trouble_in_words(const report::Test& test) {
  if (!wording::troubled(test)) return "";
  std::vector<std::string> remarks{wording::failures(test)};
  if (test.is_flaky()) remarks.push_back(fmt::format("rate {}", wording::failure_rate(test)));
  if (const auto standing = wording::test_standing(test); !standing.empty()) remarks.push_back(standing);
  return tag("b", test.excused ? "inconclusive" : "broken", text(test.result)) + " " + join(remarks, " · ");
}

std::string grid_row(const report::Test& test, std::size_t columns) {
  const auto label = tag("code", "", text(test.id, 300)) + tag("p", "muted", trouble_in_words(test));
  return fmt::format(R"(<li title="{}"><div>{}</div>{}</li>)", runs_in_words(test), label,
                     history_plot(history_of(test, columns), columns));
}

std::string legend(const std::vector<const report::Test*>& rows, std::size_t columns, int runs) {
  constexpr std::array meanings{std::pair("p", "passed"), std::pair("f", "failed"),
                                std::pair("r", "passed on a retry"), std::pair("s", "skipped"),
                                std::pair("-", "blank: not reported")};
  std::string letters;
  for (const auto* test : rows) letters += history_of(*test, 1);
  const bool all = static_cast<std::size_t>(runs) <= columns;
  std::string keys =
      tag("span", "", fmt::format("{}{}, left to right", all ? "" : "The first ", plural(columns, "run")));
  for (const auto& [letter, meaning] : meanings) {
    if (contains(letters, letter)) keys += tag("span", "", history_plot(letter, 1) + meaning);
  }
  return tag("p", "legend muted", keys);
}

}  // namespace

std::string tests_part(const report::CheckResult& check) {
  if (check.tests.empty()) return "";
  const auto tests = wording::gravest_first(check.tests);
  const auto troubled = static_cast<std::size_t>(std::ranges::count_if(check.tests, wording::troubled));
  auto rows = tests;
  rows.resize(std::min(tests.size(), std::clamp(troubled, least_rows, most_rows)));

  std::size_t columns = 0;
  for (const auto* test : rows) columns = std::max(columns, test->history.size());
  columns =
      std::clamp<std::size_t>(columns > 0 ? columns : static_cast<std::size_t>(check.runs), 1, most_columns);
  std::string grid;
  for (const auto* test : rows) grid += grid_row(*test, columns) + "\n";

  // One block of text, which stays quick where thousands of elements would not.
  std::string others;
  for (std::size_t i = rows.size(); i < std::min(tests.size(), tests_listed); ++i) {
    others += fmt::format("{:<16} {}\n", runs_in_words(*tests[i]), text(tests[i]->id, 300));
  }
  const auto summary = fmt::format(
      "{}, {}", plural(tests.size() - rows.size(), "more test"),
      troubled > rows.size() ? fmt::format("of which {} failed", troubled - rows.size()) : "with no failure");
  return legend(rows, columns, check.runs) + tag("ul", "tests", grid) +
         folded(summary, tag("pre", "", others) + left_out(tests.size(), tests_listed));
}

}  // namespace holdfast::writers::html
