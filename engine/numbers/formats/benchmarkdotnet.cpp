#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/numbers/formats/results.hpp"
#include "engine/numbers/notation.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::numbers {
namespace {

std::vector<std::string> summary_cells(std::string_view row) {
  std::vector<std::string> cells;
  if (!row.starts_with('|') || row.size() > 4096) return cells;
  // The Markdown export sets the first row of each group in bold.
  for (const auto cell : split(row, '|')) cells.emplace_back(trim(replace_all(cell, "**", "")));
  return cells;
}

std::size_t column_of(const std::vector<std::string>& columns, std::string_view name) {
  return static_cast<std::size_t>(std::ranges::find(columns, name) - columns.begin());
}

/// "1,234.5 ns"; a dash stands for no allocation.
Value summary_value(std::string_view cell) {
  if (cell == "-") return value_of("0", "B");
  const auto space = cell.find(' ');
  const auto unit = cell.substr(space + 1);
  // Its kilobyte has 1024 bytes.
  return grouped_value_of(cell.substr(0, space), unit.size() == 2 && unit[1] == 'B'
                                                     ? std::string{unit[0], 'i', 'B'}
                                                     : std::string(unit));
}

}  // namespace

void read_benchmarkdotnet(const Lines& lines, Results& results) {
  const auto is_banner = [](const Line& line) { return line.text.starts_with("BenchmarkDotNet"); };
  if (std::ranges::none_of(lines, is_banner)) return;
  static const Regex hint(R"(\| *\**[\d.,]+ ?[nuμµm]?s?\** *(?:\||$))");
  // The summary follows the user's culture, and the log above it does not.
  Lines table;
  std::copy_if(lines.begin(), lines.end(), std::back_inserter(table),
               [](const Line& line) { return line.text.starts_with('|'); });
  const Notation of_table(table, DecimalMark::unknown);
  std::vector<std::string> columns;
  // Only the log above a summary names its class.
  static const Regex detail(R"(^([\w.<>]+)\.\w+: \S)");
  std::string type;
  for (const auto& line : lines) {
    if (const auto named = detail.find(line.text); !named.empty()) type = named[1];
    const auto cells = summary_cells(line.text);
    if (cells.empty()) continue;
    // Summaries from several machines may stand in one log.
    const Notation of_row({line}, DecimalMark::unknown);
    const Notation& notation = of_row.uses_comma() ? of_row : of_table;
    const auto value_in = [&](std::size_t column) {
      return summary_value(notation.with_decimal_points(cells[column]));
    };
    if (column_of(cells, "Method") < column_of(cells, "Mean") && column_of(cells, "Mean") < cells.size()) {
      columns = cells;
      continue;
    }
    if (cells.size() != columns.size()) continue;
    const auto method = column_of(columns, "Method");
    const auto mean = column_of(columns, "Mean");
    if (cells[method].empty() || cells[method].starts_with('-')) continue;
    std::vector<std::string> scope;
    for (std::size_t index = 1; index < mean; ++index) {
      if (index != method) scope.push_back(columns[index] + "=" + cells[index]);
    }
    if (!type.empty() && column_of(columns, "Type") == columns.size()) scope.insert(scope.begin(), type);
    results.start(cells[method], line, join(scope, ", "));
    results.main(value_in(mean));
    if (const auto bytes = column_of(columns, "Allocated"); bytes < cells.size())
      results.also("bytes", value_in(bytes));
  }
  results.expect_all_read(lines, hint);
}

void read_benchmarkdotnet_json(const JsonNode& document, Results& results) {
  const auto is_row = [](const JsonNode& item) { return item.has("FullName"); };
  for (const JsonNode& row :
       rows_of(document["Benchmarks"], is_row, results, document.has("HostEnvironmentInfo"))) {
    const auto& statistics = row["Statistics"];
    if (!statistics.has("Mean")) {
      results.error(row["FullName"].text, "has no result");
      continue;
    }
    results.start(row["FullName"].text, row, row["DisplayInfo"].text);
    results.main(value_of(statistics["Mean"], "ns"));
    if (statistics.has("Median")) results.also("median", value_of(statistics["Median"], "ns"));
    if (const auto& bytes = row["Memory"]["BytesAllocatedPerOperation"]; bytes.is_number()) {
      results.also("bytes", value_of(bytes, "B"));
    }
  }
}

Format benchmarkdotnet_format() {
  return {"benchmarkdotnet", read_benchmarkdotnet_json, read_benchmarkdotnet};
}

}  // namespace holdfast::numbers
