#include <algorithm>
#include <optional>

#include "engine/base/text.hpp"
#include "engine/numbers/formats/results.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::numbers {
namespace {

/// Profilers' metrics start with a middle dot in older versions.
std::string jmh_measure(std::string_view metric) { return replace_all(metric, "·", ""); }

/// From what stands between the mode and the unit: a count, the score, and its error. A console with no UTF-8
/// prints any of several things for the ± and the ≈, so only their places count.
std::optional<Value> jmh_score(std::string_view figures, std::string_view unit) {
  static const Regex exact(R"(^(?:(\S+)|\d+ +(\S+)(?: +[^\d\s]+ +\S+)?)$)");
  static const Regex tiny(R"(^(?:\d+ +)?[^\d\s]+ (?:0|10[^\d\s]+)$)");
  // "≈ 10⁻⁴" is below the three decimals that it prints.
  if (tiny.found_in(figures)) return Value{0, 0.001, std::string(unit)};
  const auto match = exact.find(figures);
  if (match.empty()) return std::nullopt;
  return value_of(match[match[1].empty() ? 2 : 1], unit);
}

bool is_jmh_unit(std::string_view unit) {
  return unit.ends_with("/op") || (unit.starts_with("ops/") && is_time(unit.substr(4)));
}

}  // namespace

void read_jmh(const Lines& lines, Results& results) {
  static const Regex header(R"(^Benchmark +((?:\(\S+\) +)*)Mode +Cnt +Score +Error +Units)");
  static const Regex row(R"(^([^\s:]+)(?::(\S+))? +(?:(.*) )?(thrpt|avgt|sample|ss) +(\S.*?) +(\S+) *$)");
  static const Regex hint(R"((?:thrpt|avgt| sample| ss) *[\d≈?].*(?:\d[.,]\d|/op|ops/)|(?:thrpt|avgt) +\d)");
  std::vector<std::string_view> parameters;
  std::string_view running;
  std::string_view started;
  bool in_table = false;
  for (const auto& line : lines) {
    if (line.text.starts_with("# Benchmark: ")) running = std::string_view(line.text).substr(13);
    if (!running.empty() && line.text == "<failure>") results.error(running, "failed");
    if (const auto top = header.find(line.text); !top.empty()) {
      parameters = words_of(top[1]);
      in_table = true;
    }
    const auto match = in_table ? row.find(line.text) : Regex::Match();
    const auto score = match.empty() ? std::nullopt : jmh_score(match[5], match[6]);
    if (!score || (match[2].empty() ? !is_jmh_unit(match[6]) : match[1] != started)) continue;
    if (match[2].empty()) {
      std::string scope(match[4]);
      const auto values = words_of(match[3]);
      // More words than parameters are a value with a space in it, or output before the name.
      if (parameters.empty() && !values.empty()) continue;
      for (std::size_t index = 0; index < std::min(values.size(), parameters.size()); ++index) {
        scope.append(", ")
            .append(parameters[index].substr(1, parameters[index].size() - 2))
            .append("=")
            .append(values[index]);
      }
      results.start(started = match[1], line, scope);
      // The table has a column for every parameter of every benchmark.
      static const Regex of_others(R"(, [^\s=]+=N/A\b)");
      results.belongs_to(of_others.replace_all(scope, ""));
    }
    results.account_for(line);
    results.also(jmh_measure(match[2]), *score);
  }
  results.expect_all_read(lines, hint);
}

void read_jmh_json(const JsonNode& document, Results& results) {
  const auto score = [](const JsonNode& metric) {
    return value_of(metric["score"], metric["scoreUnit"].text);
  };
  const auto is_row = [](const JsonNode& item) { return item.has("benchmark") && item.has("primaryMetric"); };
  for (const JsonNode& row : rows_of(document, is_row, results,
                                     !document.items.empty() && document.items.front().has("jmhVersion"))) {
    std::string scope = row["mode"].text;
    for (const auto& parameter : row["params"].items) scope += ", " + parameter.key + "=" + parameter.text;
    results.start(row["benchmark"].text, row, scope);
    results.main(score(row["primaryMetric"]));
    for (const auto& metric : row["secondaryMetrics"].items)
      results.also(jmh_measure(metric.key), score(metric));
  }
}

Format jmh_format() { return {"jmh", read_jmh_json, read_jmh}; }

}  // namespace holdfast::numbers
