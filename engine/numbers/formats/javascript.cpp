#include <algorithm>
#include <set>

#include "engine/base/text.hpp"
#include "engine/numbers/formats/results.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::numbers {

void read_benchmark_js(const Lines& lines, Results& results) {
  static const Regex timed(R"(^(.+) x (\S+) (ops/sec) [^\s,]*\d% \(\d+ runs? sampled\))");
  static const Regex hint(
      R"(ops/sec ?(?:[^\w\s,.;:()]|\d)|runs? sampled\)| x \S+ ?o(?:p|ps|ps/\w*)? *$| x \d[\d,.]* *$)");
  // A benchmark that threw prints its name, a colon and whatever can be listed of the error.
  static const Regex threw(R"(^(\S.*): (|\w*Error\b.*)$)");
  for (const auto& line : lines) {
    const auto match = contains(line.text, " ops/sec ") ? timed.find(line.text) : Regex::Match();
    if (match.empty()) continue;
    results.start(match[1], line);
    results.main(grouped_value_of(match[2], match[3]));
  }
  if (!results.has_found_any()) return;
  results.expect_all_read(lines, hint);
  for (const auto& line : lines) {
    if (const auto match = threw.find(line.text); !match.empty())
      results.error(match[1], match[2].empty() ? "failed" : match[2]);
  }
}

void read_vitest(const Lines& lines, Results& results) {
  static const Regex header(R"(^ +name +hz +min +max +mean +p75 )");
  static const Regex group(R"(^ *\S+ (.*?)(?: \(\d+\))?(?: +[\d.]+m?s)? *$)");
  static const Regex row(
      R"( (?:·|Â·|\?) (.+?)  +(\S+)(?: +\d+(?:,\d{3})*(?:\.\d+)?){7} +[^\d\s]*[\d.]+% +\d+)");
  static const Regex bare_row(
      R"(^ {4,}(\S.*?)  +(\S+)(?: +\d+(?:,\d{3})*(?:\.\d+)?){7} +[^\d\s]*[\d.]+% +\d+)");
  static const Regex hint(R"(· ?\S.*(?: [\d,.]*\d[.,]\d|  \d))");
  Regex::Match title;
  bool in_table = false;
  std::set<std::pair<std::string_view, std::string_view>> printed;
  for (std::size_t at = 1; at < lines.size(); ++at) {
    if (contains(lines[at].text, " hz ") && header.found_in(lines[at].text)) {
      title = group.find(lines[at - 1].text);
      in_table = true;
    }
    // From version 5 on, a row has no mark.
    auto match = in_table ? row.find(lines[at].text) : Regex::Match();
    if (in_table && match.empty()) match = bare_row.find(lines[at].text);
    if (match.empty()) continue;
    // Version 3 prints the table of benchmarks outside any `describe` twice.
    if (!printed.emplace(title.empty() ? "" : title[1], lines[at].text).second) {
      results.account_for(lines[at]);
      continue;
    }
    results.start(match[1], lines[at], title.empty() ? "" : title[1]);
    // The mean's own column stops at 100 ns; the rate is its reciprocal, with more digits.
    const auto rate = grouped_value_of(match[2], "");
    const double mean = 1000 / rate.number;
    results.main({mean, mean * rate.step / rate.number, "ms"});
  }
  results.expect_all_read(lines, hint);
}

void read_vitest_json(const JsonNode& document, Results& results) {
  for (const auto& file : document["files"].items) {
    for (const auto& group : file["groups"].items) {
      const auto& scope = group["fullName"].text;
      for (const auto& row : group["benchmarks"].items) {
        results.start(row["name"].text, row, scope);
        add_summary(row, "ms", results);
      }
    }
  }
}

/// What `console.table(bench.table())` prints.
void read_tinybench(const Lines& lines, Results& results) {
  static const Regex header(
      R"((?i)^│ +\(index\) +│ +Task name +│(.*?)│? +(?:Latency av\w+|Average Time) \(ns\) )");
  static const Regex row(R"(^│ +\d+ +│ +['"`](.*?)['"`] +│(.*))"), mean(R"(^ *'?([\d.e+]+))");
  std::optional<std::size_t> column;
  for (const auto& line : lines) {
    if (!line.text.starts_with("│")) continue;
    if (const auto found = header.find(line.text); !found.empty())
      column = static_cast<std::size_t>(std::ranges::count(replace_all(found[1], "│", "|"), '|')) +
               (trim(found[1]).empty() ? 0 : 1);
    const auto match = column ? row.find(line.text) : Regex::Match();
    if (match.empty()) continue;
    const std::string rest = replace_all(match[2], "│", "|");
    const auto cells = split(rest, '|');
    const auto value = *column < cells.size() ? mean.find(cells[*column]) : Regex::Match();
    if (value.empty()) {
      results.account_for(line);
      results.error(match[1], "failed");
    } else {
      results.start(match[1], line);
      results.main(value_of(value[1], "ns"));
    }
  }
}

Format tinybench_format() { return {"tinybench", nullptr, read_tinybench}; }
Format vitest_format() { return {"vitest", read_vitest_json, read_vitest}; }
Format benchmark_js_format() { return {"benchmark.js", nullptr, read_benchmark_js}; }

}  // namespace holdfast::numbers
