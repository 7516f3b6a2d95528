#include <algorithm>

#include <holdfast/base/regex.hpp>
#include <holdfast/base/text.hpp>
#include <holdfast/numbers/harnesses/readers.hpp>

namespace holdfast::numbers {

void read_hyperfine(const Lines& lines, Results& results) {
  static const Regex title(R"(^Benchmark #?\d+: (.*)$)");
  static const Regex figure(R"(^  (Time|Range) \((?:mean ± σ|abs ≡|min … max)\): +(\S+) (\S+))");
  Regex::Match command;
  bool started = false;
  for (const auto& line : lines) {
    if (line.text.starts_with("Benchmark ")) command = title.find(line.text);
    if (started && contains(line.text, "Warning: Ignoring non-zero exit code")) {
      results.error("hyperfine", "a command exited with a status other than 0");
    }
    const auto match = command.empty() ? Regex::Match() : figure.find(line.text);
    if (match.empty()) continue;
    if (match[1] == "Time") {
      results.start(command[1], line);
      results.main(value_of(match[2], match[3]));
      started = true;
    } else if (started) {
      results.also("min", value_of(match[2], match[3]));
    }
  }
}

void read_hyperfine_json(const Documents& documents, Results& results) {
  for (const auto& document : documents) {
    for (const auto& row : document["results"].items) {
      if (!row.has("command") || !row.has("mean") || !row.has("stddev")) continue;
      const auto& codes = row["exit_codes"].items;
      // A run that a signal ended has null.
      if (std::any_of(codes.begin(), codes.end(),
                      [](const JsonNode& code) { return !code.is_number() || code.value != 0; })) {
        results.error(row["command"].text, "exited with a status other than 0");
      }
      results.start(row["command"].text, row);
      add_summary(row, "s", results);
    }
  }
}

}  // namespace holdfast::numbers
