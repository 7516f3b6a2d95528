#include <algorithm>
#include <unordered_set>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/numbers/formats/results.hpp"
#include "engine/numbers/text/tokens.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::numbers {
namespace {

/// A row's words without the ratios to the best, "(1.85)", and a header's without units, "(Kops/s)".
std::vector<std::string_view> without_brackets(std::string_view text) {
  static const Regex aside(R"(^\(([\d.,>]+|inf|nan|\w*ops/s)\)$)");
  auto words = words_of(text);
  std::erase_if(words, [](std::string_view word) { return word.starts_with('(') && aside.found_in(word); });
  return words;
}

struct PytestColumns {
  std::vector<std::string_view> names;
  std::string_view time_unit;
  std::string_view rate_unit;

  /// The mean or else, with --benchmark-columns, the first that measures the benchmark.
  std::string_view main() const {
    if (std::ranges::count(names, "Mean") > 0) return "Mean";
    const auto found = std::ranges::find_if(names, [](std::string_view name) {
      return name != "Rounds" && name != "Iterations" && name != "Outliers";
    });
    return found == names.end() ? "" : *found;
  }
};

void add_pytest_row(const Line& line, const PytestColumns& columns, std::string_view group,
                    std::unordered_set<std::string_view>& names, Results& results) {
  static const Regex figure(R"(^(?:-?\d{1,3}(?:,\d{3})*(?:\.\d+)?|\d+(?:\.\d+|;\d+)?|nan|inf)$)");
  const auto words = without_brackets(line.text);
  const auto first = words.size() - columns.names.size();
  if (words.size() <= columns.names.size() ||
      !std::all_of(words.begin() + static_cast<std::ptrdiff_t>(first), words.end(),
                   [](std::string_view word) { return figure.found_in(word); }))
    return results.unread(line);
  const std::string_view name(words[0].data(), words[first - 1].data() + words[first - 1].size());
  // Rows are sorted by time, so their order cannot tell two of one name apart.
  if (!names.insert(name).second) results.error(name, "two rows have this name: pass --benchmark-name=long");
  results.start(name, line, group);
  for (std::size_t index = 0; index < columns.names.size(); ++index) {
    const auto column = columns.names[index];
    const auto value =
        grouped_value_of(words[first + index], column == "OPS" ? columns.rate_unit : columns.time_unit);
    if (column == columns.main()) results.main(value);
    if (column == "Median" || column == "Min") results.also(lower(column), value);
  }
}

/// Set apart by two spaces or more, since a parameter such as (500, 500) may hold one.
std::vector<std::string_view> asv_cells(std::string_view text) {
  std::vector<std::string_view> cells;
  for (const auto& cell : cells_between_gaps(text, 2)) cells.push_back(cell.in(text));
  return cells;
}

/// "11.1±0.01μs", "2.42k", "failed". Returns whether it is one of those.
bool add_asv_value(const Line& line, const std::string& name, std::string_view scope, std::string_view text,
                   Results& results) {
  static const Regex value(
      R"(^(-?[\d.]+(?:e[+-]?\d+)?|nan|inf)(?:(?:Â?±|\?)[\d.]+(?:e[+-]?\d+)?)?([^\d.±]*)$)");
  if (text == "failed" || text == "n/a") {
    text == "failed" ? results.error(name, "failed") : results.skipped(name);
    return true;
  }
  const auto match = value.find(text);
  if (match.empty() || (contains(name, ".time_") && !is_time(match[2]) && match[1] != "0")) return false;
  results.start(name, line, scope);
  const bool memory = contains(name, ".mem_") || contains(name, ".peakmem_");
  results.main(value_of(match[1], match[2], memory ? Better::lower : Better::unknown));
  return true;
}

/// A row of a parameterised benchmark: its parameters, then a value for each of the last one's `columns`.
void add_asv_row(const Line& line, std::string_view name, const std::vector<std::string_view>& columns,
                 std::string_view scope, Results& results) {
  const auto cells = asv_cells(line.text);
  const auto values = std::max<std::size_t>(columns.size(), 1);
  if (cells.empty()) return;
  if (cells.size() <= values || line.text.size() > 2000) return results.unread(line);
  const auto parameters = join({cells.begin(), cells.end() - static_cast<std::ptrdiff_t>(values)}, ", ");
  for (std::size_t index = 0; index < values; ++index) {
    std::string full(name);
    full.append("(").append(parameters);
    if (!columns.empty()) full.append(", ").append(columns[index]);
    if (!add_asv_value(line, full + ")", scope, cells[cells.size() - values + index], results))
      results.unread(fmt::format("{} line {}: {}", line.stream, line.number, trim(line.text)));
  }
}

/// The table that opens with the rule at `top`. Returns the index of its last line.
std::size_t add_asv_table(const Lines& lines, std::size_t top, std::string_view name, std::string_view scope,
                          Results& results) {
  const auto beyond = [&](std::size_t at) {
    return at >= lines.size() || lines[at].stream != lines[top].stream;
  };
  const auto ruled = [&](std::size_t at, std::string_view rule) {
    return trim(lines[at].text).starts_with(rule);
  };
  std::vector<std::string_view> columns;
  std::size_t at = top + 3;
  // With two parameters or more, the last one's values head the columns, in a second header.
  if (!beyond(at + 1) && ruled(top + 1, "--")) {
    columns = asv_cells(lines[at].text);
    const auto parameters =
        std::min(columns.size(), std::max<std::size_t>(words_of(lines[at - 1].text).size(), 2) - 1);
    columns.erase(columns.begin(), columns.begin() + static_cast<std::ptrdiff_t>(parameters));
    at += 2;
  }
  for (; !beyond(at) && !ruled(at, "=="); ++at) add_asv_row(lines[at], name, columns, scope, results);
  return at;
}

}  // namespace

void read_pytest_benchmark(const Lines& lines, Results& results) {
  static const Regex header(R"(^Name \(time in (\w+)\) +(.*)$)");
  static const Regex rate(R"(OPS \((\w*ops/s)\))");
  static const Regex title(R"(^-+ benchmark '(.*)': \d+ tests? -+$)");
  for (std::size_t at = 0; at < lines.size(); ++at) {
    const auto top = lines[at].text.starts_with("Name (") ? header.find(lines[at].text) : Regex::Match();
    if (top.empty() || at + 1 == lines.size() || !lines[at + 1].text.starts_with("---")) continue;
    const auto group = at > 0 ? title.find(lines[at - 1].text) : Regex::Match();
    const auto scaled = rate.find(top[2]);
    const PytestColumns columns{without_brackets(top[2]), top[1], scaled.empty() ? "ops/s" : scaled[1]};
    std::unordered_set<std::string_view> names;
    for (at += 2; at < lines.size() && !lines[at].text.starts_with("---") && !trim(lines[at].text).empty();
         ++at)
      add_pytest_row(lines[at], columns, group.empty() ? "" : group[1], names, results);
  }
}

void read_pytest_benchmark_json(const JsonNode& document, Results& results) {
  const auto is_row = [](const JsonNode& item) { return item.has("fullname") && item.has("stats"); };
  for (const JsonNode& row : rows_of(document["benchmarks"], is_row, results, document.has("machine_info"))) {
    results.start(row["fullname"].text, row);
    add_summary(row["stats"], "s", results);
  }
}

void read_asv(const Lines& lines, Results& results) {
  static const Regex progress(R"(^\[ *[\d.]+%\] (·+) (\S+) *(.*?) *$)");
  static const Regex hint(R"(\d±\d|··· \S+\.(?:time|timeraw|track|mem|peakmem)_\S* +\d[^/]*$)");
  std::string_view environment;
  std::string_view name;
  for (std::size_t at = 0; at < lines.size(); ++at) {
    const auto match = contains(lines[at].text, "%] ·") ? progress.find(lines[at].text) : Regex::Match();
    if (match.empty()) continue;
    if (match[2] == "Benchmarking") environment = match[3];
    if (match[1] != "···") continue;
    if (match[2].starts_with("==")) {
      at = add_asv_table(lines, at, name, environment, results);
    } else {
      name = match[2].substr(0, 1000);
      add_asv_value(lines[at], std::string(name), environment, match[3], results);
    }
  }
  results.expect_all_read(lines, hint);
}

Format pytest_benchmark_format() {
  return {"pytest-benchmark", read_pytest_benchmark_json, read_pytest_benchmark};
}
Format asv_format() { return {"asv", nullptr, read_asv}; }

}  // namespace holdfast::numbers
