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

void read_hyperfine_json(const Documents& documents, Results& results) {
  for (const auto& document : documents) {
    const auto is_row = [](const JsonNode& item) {
      return item.has("command") && item.has("mean") && item.has("stddev");
    };
    for (const auto* found : rows_of(document["results"], is_row, results)) {
      const JsonNode& row = *found;
      const auto& codes = row["exit_codes"].items;
      // A run that a signal ended has null.
      if (std::ranges::any_of(codes,
                              [](const JsonNode& code) { return !code.is_number() || code.value != 0; })) {
        results.error(row["command"].text, "exited with a status other than 0");
      }
      results.start(row["command"].text, row);
      add_summary(row, "s", results);
    }
  }
}

Format hyperfine_format() { return {"hyperfine", read_hyperfine_json, read_hyperfine}; }

}  // namespace holdfast::numbers
