#include <algorithm>
#include <map>

#include "engine/base/text.hpp"
#include "engine/numbers/digits.hpp"
#include "engine/numbers/formats/results.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::numbers {
namespace {

struct GoRow {
  const Line* line;
  std::string_view package;
  std::string_view name;
  std::vector<std::string_view> measures;  ///< value, unit, value, unit
};

bool all_digits(std::string_view word) { return !word.empty() && std::ranges::all_of(word, is_digit); }

/// "Benchmarking" is a word; Go's functions go on with anything but a small letter.
bool is_go_benchmark(std::string_view word) {
  const char next = char_at(word, 9);
  return word.starts_with("Benchmark") && (next < 'a' || next > 'z') && next != ':';
}

/// What a benchmark prints without a line end stands just before its iteration count.
std::size_t result_start(const std::vector<std::string_view>& words, bool named) {
  const std::size_t usual = named ? 1 : 0;
  const auto unit = static_cast<std::size_t>(std::ranges::find(words, "ns/op") - words.begin());
  return unit < words.size() && unit >= usual + 2 && all_digits(words[unit - 2]) ? unit - 2 : usual;
}

/// An iteration count, then pairs of a value and its unit.
bool is_go_result(const std::vector<std::string_view>& words, std::size_t from, bool announced) {
  if (words.size() < from + 3 || (words.size() - from) % 2 == 0 || !all_digits(words[from])) return false;
  const bool timed = std::ranges::find(words, "ns/op") != words.end();
  return timed || (announced && scan_digits(words[2]) && !std::string_view("ns/op").starts_with(words[3]));
}

/// The line from its benchmark's name on, which output with no line end may have pushed to the right.
std::string_view from_go_name(std::string_view text) {
  static const Regex row(R"(Benchmark[^a-z:\s]\S*\s+\d+\s+\S+ ns/op)");
  if (text.starts_with("Benchmark") || !contains(text, "Benchmark")) return text;
  const auto match = row.find(text);
  return match.empty() ? text : text.substr(static_cast<std::size_t>(match[0].data() - text.data()));
}

/// Go appends -GOMAXPROCS to every name, unless it is 1; a sub-benchmark may end in -1024 of its own accord.
/// It surely is the CPU count when all names share it, and one has no sub-benchmark or there are several.
std::size_t cpu_suffix_length(const std::vector<GoRow>& rows) {
  if (rows.empty() || !contains(rows[0].name, "-")) return 0;
  const auto suffix = rows[0].name.substr(rows[0].name.rfind('-'));
  if (!all_digits(suffix.substr(1)) || suffix == "-1" || suffix.size() > 4) return 0;
  bool sure = false;
  for (const auto& row : rows) {
    if (!row.name.ends_with(suffix)) return 0;
    sure = sure || !contains(row.name, "/") || row.name != rows[0].name;
  }
  return sure ? suffix.size() : 0;
}

void add_go_measure(std::string_view digits, std::string_view unit, Results& results) {
  if (unit == "ns/op") return results.main(value_of(digits, unit));
  if (unit == "allocs/op") return results.also("allocs", value_of(digits, unit, Better::lower));
  results.also(unit == "B/op" ? "bytes" : unit == "MB/s" ? "throughput" : unit, value_of(digits, unit));
}

}  // namespace

void read_go(const Lines& lines, Results& results) {
  std::vector<GoRow> rows;
  std::string_view package;
  std::string_view waiting;  // what a benchmark prints comes between its name and its result
  const Line* waiting_line = nullptr;
  std::vector<std::string_view> failures;
  for (const auto& line : lines) {
    const std::string_view text = line.text;
    if (text.starts_with("pkg: ")) package = trim(text.substr(5));
    if (const auto at = text.find("--- FAIL: Benchmark"); at != std::string_view::npos) {
      results.error(words_of(text.substr(at))[2], "failed");
    }
    if (const auto at = text.find("--- SKIP: Benchmark"); at != std::string_view::npos) {
      results.skipped(words_of(text.substr(at))[2]);
    }
    if (text.starts_with("FAIL\t") || text.starts_with("panic: ")) failures.push_back(text);
    const auto row = from_go_name(text);
    if (waiting.empty() && !row.starts_with("Benchmark")) continue;
    const auto words = words_of(row);
    const bool named = !words.empty() && is_go_benchmark(words[0]);
    if (named) {
      waiting = words[0];
      waiting_line = &line;
    }
    const auto from = result_start(words, named);
    if (!waiting.empty() && is_go_result(words, from, named && !package.empty())) {
      rows.push_back(
          {&line, package, waiting, {words.begin() + static_cast<std::ptrdiff_t>(from) + 1, words.end()}});
      results.account_for(*waiting_line);
      waiting = {};
    }
  }
  const auto suffix = cpu_suffix_length(rows);
  for (const auto& row : rows) {
    results.start_or_repeat(row.name.substr(0, row.name.size() - suffix), *row.line, row.package);
    results.printed_as(row.name);
    for (std::size_t at = 0; at < row.measures.size(); at += 2) {
      add_go_measure(row.measures[at], row.measures[at + 1], results);
    }
  }
  if (!rows.empty() && !failures.empty()) results.error("go test", failures[0]);
  static const Regex hint(R"(^Benchmark[^a-z:\s]\S*(?:\s+\d+\s+\d|.*ns/op)|(?:^|\s)\d+\s+[\d.,]+ ?ns/op)");
  results.expect_all_read(lines, hint);
}

/// `go test -json` wraps the console's text, in pieces that need not be whole lines.
void read_go_json(const std::vector<JsonNode>& events, Results& results) {
  std::map<std::string_view, Lines> packages;
  for (const auto& event : events) {
    if (event["Action"].text != "output") continue;
    auto& lines = packages[event["Package"].text];
    if (lines.empty() || lines.back().text.ends_with('\n')) lines.push_back({"", event.stream, event.line});
    lines.back().text += event["Output"].text;
  }
  Lines all;
  for (auto& [package, lines] : packages) {
    for (auto& line : lines) {
      if (line.text.ends_with('\n')) line.text.pop_back();
      all.push_back(std::move(line));
    }
  }
  read_go(all, results);
}

Format go_format() { return {"go", nullptr, read_go, read_go_json, "ns/op"}; }

}  // namespace holdfast::numbers
