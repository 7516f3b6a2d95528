#include <utility>

#include "engine/base/text.hpp"
#include "engine/numbers/formats/results.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::numbers {

/// Also criterion's --output-format bencher. What a benchmark prints comes between its name and its result.
void read_libtest(const Lines& lines, Results& results) {
  // With --format terse, a mark for each test that it passed over stands before the name.
  static const Regex named(R"(^[.iF]*test (.+?) +\.\.\. ?(.*)$)");
  static const Regex timed(R"(bench: +(\S+) (\S+) \(\+/- [^)]*\)(?: = (\S+) (\S+))?)");
  // libtest puts commas between thousands, but other programs print its format in their own locale.
  static const Regex decimal_comma(R"(\d,\d\d?\b)");
  static const Regex hint(R"(\.\.\. ?bench:|bench: *\d.*\(\+/-|/iter ?\(\+/-)");
  std::vector<std::string_view> failures;
  std::vector<std::string_view> ignored;
  std::string_view waiting;
  for (const auto& line : lines) {
    std::string_view rest = line.text;
    if (const auto match = contains(rest, "...") ? named.find(rest) : Regex::Match(); !match.empty()) {
      waiting = match[1];
      rest = match[2];
    } else if (contains(rest, " ... ")) {
      waiting = {};
    }
    if (waiting.empty()) continue;
    if (const auto match = timed.find(rest); !match.empty()) {
      results.start(std::exchange(waiting, {}), line);
      const auto read = [&](std::string_view digits, std::string_view unit, Better better) {
        return decimal_comma.found_in(match[0]) ? value_of(digits, unit, better)
                                                : grouped_value_of(digits, unit, better);
      };
      results.main(read(match[1], match[2], match[2].ends_with("/iter") ? Better::lower : Better::unknown));
      if (!match[3].empty()) results.also("throughput", read(match[3], match[4], Better::unknown));
    } else if (rest.starts_with("FAILED") || rest.starts_with("ignored")) {
      (rest.starts_with('F') ? failures : ignored).push_back(std::exchange(waiting, {}));
    } else if (rest == "ok") {
      waiting = {};
    }
  }
  // Without a benchmark, this is `cargo test`.
  if (!results.has_found_any()) return;
  for (const auto name : failures) results.error(name, "failed");
  for (const auto name : ignored) results.skipped(name);
  results.expect_all_read(lines, hint);
}

void read_criterion(const Lines& lines, Results& results) {
  // The middle of the three is the estimate. The lines of a change from the last run are in percent.
  static const Regex estimate(R"(^(.*?)\s*(time|thrpt): *\[\S+ [^\s%]+ (\S+) ([^\s%]+) \S+ [^\s%]+\])");
  static const Regex hint(R"((?:time|thrpt):  +\[[^%]*$)");
  std::string_view above;
  bool started = false;
  for (const auto& line : lines) {
    const auto match = contains(line.text, "[") ? estimate.find(line.text) : Regex::Match();
    if (match.empty()) {
      if (!trim(line.text).empty()) above = line.text;
    } else if (match[2] == "time") {
      results.start(match[1].empty() ? above : match[1], line);
      results.main(value_of(match[3], match[4], Better::lower));
      started = true;
    } else if (started) {
      results.account_for(line);
      results.also("throughput", value_of(match[3], match[4]));
    }
  }
  results.expect_all_read(lines, hint);
}

/// Formerly iai-callgrind. After the bar comes the previous run's count.
void read_gungraun(const Lines& lines, Results& results) {
  static const Regex metric(R"(^  (\S[^:]*): +([^\s|]+)\|(?:N/A|[\d.]+))");
  static const Regex hint(R"(Instructions: *\d)");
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
    results.account_for(line);
    const auto better = contains(match[1], "Hit Rate") ? Better::higher : Better::lower;
    results.also(match[1] == "Instructions" ? "" : match[1], value_of(match[2], "", better));
  }
  results.expect_all_read(lines, hint);
}

Format libtest_format() { return {"libtest", nullptr, read_libtest}; }
Format criterion_format() { return {"criterion", nullptr, read_criterion}; }
Format gungraun_format() { return {"gungraun", nullptr, read_gungraun}; }

}  // namespace holdfast::numbers
