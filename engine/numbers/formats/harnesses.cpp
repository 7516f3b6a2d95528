// The benchmark harnesses whose output is read, not masked. A new one is a reader and a row here.
#include <algorithm>
#include <array>

#include "engine/base/launcher.hpp"
#include "engine/base/text.hpp"
#include "engine/numbers/formats/results.hpp"

namespace holdfast::numbers {

// In the order in which they are tried. Each row names a function `Format NAME_format()` of this folder.
// clang-format off
#define HOLDFAST_FORMATS(ROW) \
  ROW(google_benchmark) ROW(catch2) ROW(go) ROW(libtest) ROW(criterion) ROW(divan) ROW(gungraun) \
  ROW(pytest_benchmark) ROW(asv) ROW(hyperfine) ROW(jmh) ROW(benchmarkdotnet) ROW(vitest) ROW(mitata) \
  ROW(tinybench) ROW(benchmark_js) ROW(size_limit) ROW(bmf) ROW(github_action_benchmark)
// clang-format on

#define HOLDFAST_DECLARE_FORMAT(name) Format name##_format();
#define HOLDFAST_MAKE_FORMAT(name) name##_format(),
HOLDFAST_FORMATS(HOLDFAST_DECLARE_FORMAT)

namespace {

auto formats() { return std::array{HOLDFAST_FORMATS(HOLDFAST_MAKE_FORMAT)}; }

struct Attempt {
  Results results{};
  std::vector<std::string> harnesses{};
};

Attempt read_all(const Output& output, std::string_view only) {
  Attempt attempt;
  Results& results = attempt.results;
  for (const auto& harness : formats()) {
    if (!only.empty() && harness.name != only) continue;
    results.next_harness();
    for (const auto& document : output.documents) {
      if (harness.read_json) harness.read_json(document, results);
    }
    if (harness.read_events) harness.read_events(output.documents, results);
    if (results.has_found_any()) {
      for (const auto& problem : output.invalid_json) results.unread(problem);
      for (const auto& line : output.lines) {
        if (!harness.json_result.empty() && contains(line.text, harness.json_result)) results.unread(line);
      }
    } else if (harness.read_console) {
      // Where a harness prints both, its JSON has the same results with more digits.
      harness.read_console(output.lines, results);
    }
    if (results.has_found_any() || !only.empty()) attempt.harnesses.emplace_back(harness.name);
  }
  return attempt;
}

LauncherPrefixes prefixes_of(const Lines& lines) {
  std::vector<std::string_view> texts;
  std::ranges::transform(lines, std::back_inserter(texts), &Line::text);
  return launcher_prefixes(texts);
}

}  // namespace

std::vector<std::string> format_names() {
  std::vector<std::string> names{"text", "json"};
  for (const auto& harness : formats()) names.emplace_back(harness.name);
  return names;
}

std::string read_harnesses(const Output& output, std::string_view only, ExtractionBuilder& builder) {
  // A CI log's time may stand before a build tool's level.
  constexpr int most_launchers = 2;
  Attempt best = read_all(output, only);
  Lines lines = output.lines;
  for (int peeled = 0; peeled < most_launchers; ++peeled) {
    const auto prefixes = prefixes_of(lines);
    if (prefixes.lengths.empty()) break;
    for (std::size_t at = 0; at < lines.size(); ++at) lines[at].text.erase(0, prefixes.lengths[at]);
    Output inner = split_off_json(lines);
    inner.documents.insert(inner.documents.begin(), output.documents.begin(), output.documents.end());
    // A line with no prefix may have been taken for a document of its own, out of the middle of another.
    if (!output.documents.empty() && inner.invalid_json.empty()) inner.invalid_json = output.invalid_json;
    Attempt attempt = read_all(inner, only);
    const auto gain = attempt.results.merit() - best.results.merit();
    if (!attempt.harnesses.empty() && (gain > 0 || (gain == 0 && prefixes.certain)))
      best = std::move(attempt);
  }
  if (!best.harnesses.empty()) best.results.write_to(builder);
  return join(best.harnesses, ", ");
}

}  // namespace holdfast::numbers
