#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/numbers/formats/results.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::numbers {

void read_hyperfine(const Lines& lines, Results& results) {
  static const Regex title(R"(Benchmark #?\d+: ?(.*)$)");
  static const Regex figure(R"(  (Time|Range) \((?:mean|abs|min) [^)]+\): +(\S+) (\S*s)(?:\s|$))");
  static const Regex hint(R"(Time ?\((?:mean|abs) ?[^\w)])");
  Regex::Match command;
  bool started = false;
  for (const auto& line : lines) {
    if (contains(line.text, "Benchmark ")) {
      command = title.find(line.text);
      started = false;
    }
    if (started && contains(line.text, "Warning: Ignoring non-zero exit code")) {
      results.error("hyperfine", "a command exited with a status other than 0");
    }
    const auto match = command.empty() ? Regex::Match() : figure.find(line.text);
    if (match.empty()) continue;
    if (match[1] == "Time" && !started) {
      results.start(command[1], line);
      results.main(value_of(match[2], match[3]));
      started = true;
    } else if (match[1] == "Range" && started) {
      results.also("min", value_of(match[2], match[3]));
    }
  }
  results.expect_all_read(lines, hint);
}

/// Version 2 nests the figures, and lists each run as an object.
const JsonNode& hyperfine_figures(const JsonNode& row) {
  return row.has("summary") ? row["summary"]["time_wall_clock"] : row;
}

void read_hyperfine_json(const JsonNode& document, Results& results) {
  const auto is_row = [](const JsonNode& item) {
    const JsonNode& figures = hyperfine_figures(item);
    return (item.has("command") || item.has("measurements")) && figures.has("mean") && figures.has("stddev");
  };
  const auto has_runs = [](const JsonNode& item) {
    return item.has("command") && (item.has("exit_codes") || item.has("measurements"));
  };
  // A run that a signal ended has null.
  const auto has_failed = [](const JsonNode& run) {
    const JsonNode& code = run.kind == JsonNode::Kind::object ? run["exit_code"] : run;
    return !code.is_number() || code.value != 0;
  };
  const JsonNode& rows = document["results"];
  for (const JsonNode& row : rows_of(rows, is_row, results, std::ranges::any_of(rows.items, has_runs))) {
    const std::string& name = row[row["name"].kind == JsonNode::Kind::string ? "name" : "command"].text;
    if (std::ranges::any_of(row[row.has("measurements") ? "measurements" : "exit_codes"].items, has_failed))
      results.error(name, "exited with a status other than 0");
    results.start(name, row);
    add_summary(hyperfine_figures(row), "s", results);
  }
}

Format hyperfine_format() { return {"hyperfine", read_hyperfine_json, read_hyperfine}; }

}  // namespace holdfast::numbers
