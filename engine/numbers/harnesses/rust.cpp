#include <holdfast/base/regex.hpp>
#include <holdfast/base/text.hpp>
#include <holdfast/numbers/harnesses/readers.hpp>

namespace holdfast::numbers {

/// Also criterion's --output-format bencher.
void read_libtest(const Lines& lines, Results& results) {
  static const Regex timed(R"(^test (.+?) +\.\.\. bench: +(\S+) (\S+) \(\+/- [^)]*\)(?: = (\S+) (\S+))?)");
  static const Regex failed(R"(^test (.+?) +\.\.\. FAILED)");
  std::vector<std::string_view> failures;
  bool found = false;
  for (const auto& line : lines) {
    if (!line.text.starts_with("test ")) continue;
    if (const auto match = failed.find(line.text); !match.empty()) failures.push_back(match[1]);
    const auto match = timed.find(line.text);
    if (match.empty()) continue;
    found = true;
    results.start(match[1], line);
    results.main(value_of(match[2], match[3], match[3].ends_with("/iter") ? Better::lower : Better::unknown));
    if (!match[4].empty()) results.also("throughput", value_of(match[4], match[5]));
  }
  // Without a benchmark, this is `cargo test`.
  if (!found) return;
  for (const auto name : failures) results.error(name, "failed");
}

void read_criterion(const Lines& lines, Results& results) {
  // The middle of the three is the estimate. The lines of a change from the last run are in percent.
  static const Regex estimate(R"(^(.*?)\s*(time|thrpt): +\[\S+ [^\s%]+ (\S+) ([^\s%]+) \S+ [^\s%]+\])");
  std::string_view above;
  bool started = false;
  for (const auto& line : lines) {
    const auto match = contains(line.text, " [") ? estimate.find(line.text) : Regex::Match();
    if (match.empty()) {
      if (!trim(line.text).empty()) above = line.text;
    } else if (match[2] == "time") {
      results.start(match[1].empty() ? above : match[1], line);
      results.main(value_of(match[3], match[4], Better::lower));
      started = true;
    } else if (started) {
      results.also("throughput", value_of(match[3], match[4]));
    }
  }
}

/// Formerly iai-callgrind. After the bar comes the previous run's count.
void read_gungraun(const Lines& lines, Results& results) {
  static const Regex metric(R"(^  (\S[^:]*): +([^\s|]+)\|(?:N/A|[\d.]+))");
  const Line* heading = nullptr;
  bool started = false;
  for (const auto& line : lines) {
    if (!line.text.starts_with(' ')) {
      heading = contains(line.text, "::") ? &line : nullptr;
      started = false;
    }
    const auto match = heading ? metric.find(line.text) : Regex::Match();
    if (match.empty()) continue;
    if (!started) results.start(heading->text, *heading);
    started = true;
    const auto better = contains(match[1], "Hit Rate") ? Better::higher : Better::lower;
    results.also(match[1] == "Instructions" ? "" : match[1], value_of(match[2], "", better));
  }
}

}  // namespace holdfast::numbers
