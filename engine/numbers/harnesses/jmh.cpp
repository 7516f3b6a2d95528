#include <algorithm>

#include <holdfast/base/regex.hpp>
#include <holdfast/base/text.hpp>
#include <holdfast/numbers/harnesses/readers.hpp>

namespace holdfast::numbers {
namespace {

/// Profilers' metrics start with a middle dot in older versions.
std::string jmh_measure(std::string_view metric) { return replace_all(metric, "·", ""); }

}  // namespace

void read_jmh(const Lines& lines, Results& results) {
  static const Regex header(R"(^Benchmark +((?:\(\S+\) +)*)Mode +Cnt +Score +Error +Units)");
  static const Regex row(
      R"(^([^\s:]+)(?::(\S+))? +(.*?) *(thrpt|avgt|sample|ss) +(?:\d+ +)?(\S+)(?: +(?:±|\?) +\S+)? +(\S+) *$)");
  std::vector<std::string_view> parameters;
  std::string_view running;
  bool in_table = false;
  bool started = false;
  for (const auto& line : lines) {
    if (line.text.starts_with("# Benchmark: ")) running = std::string_view(line.text).substr(13);
    if (line.text == "<failure>" && !running.empty()) results.error(running, "failed");
    if (const auto top = line.text.starts_with("Benchmark ") ? header.find(line.text) : Regex::Match();
        !top.empty()) {
      parameters = words_of(top[1]);
      in_table = true;
    }
    // "≈ 10⁻⁴" is a profiler's way to say next to nothing.
    const auto match = in_table && !contains(line.text, "≈") ? row.find(line.text) : Regex::Match();
    if (match.empty()) continue;
    if (match[2].empty()) {
      std::string scope(match[4]);
      const auto values = words_of(match[3]);
      for (std::size_t index = 0; index < std::min(values.size(), parameters.size()); ++index) {
        scope.append(", ")
            .append(parameters[index].substr(1, parameters[index].size() - 2))
            .append("=")
            .append(values[index]);
      }
      results.start(match[1], line, scope);
      // The table has a column for every parameter of every benchmark.
      static const Regex of_others(R"(, [^\s=]+=N/A\b)");
      results.belongs_to(of_others.replace_all(scope, ""));
      started = true;
    }
    if (started) results.also(jmh_measure(match[2]), value_of(match[5], match[6]));
  }
}

void read_jmh_json(const Documents& documents, Results& results) {
  const auto score = [](const JsonNode& metric) {
    return value_of(metric["score"], metric["scoreUnit"].text);
  };
  for (const auto& document : documents) {
    for (const auto& row : document.items) {
      if (!row.has("benchmark") || !row.has("primaryMetric")) continue;
      std::string scope = row["mode"].text;
      for (const auto& parameter : row["params"].items) scope += ", " + parameter.key + "=" + parameter.text;
      results.start(row["benchmark"].text, row, scope);
      results.main(score(row["primaryMetric"]));
      for (const auto& metric : row["secondaryMetrics"].items)
        results.also(jmh_measure(metric.key), score(metric));
    }
  }
}

}  // namespace holdfast::numbers
