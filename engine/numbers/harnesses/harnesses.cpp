#include <holdfast/numbers/harnesses/harnesses.hpp>

#include <array>

#include <holdfast/base/launcher.hpp>
#include <holdfast/base/text.hpp>
#include <holdfast/numbers/harnesses/readers.hpp>

namespace holdfast::numbers {
namespace {

struct Harness {
  std::string_view name;
  void (*read_json)(const Documents&, Results&);
  void (*read_console)(const Lines&, Results&);
  std::string_view json_result{};  ///< where each result is a document of its own, what only such a one holds
};

constexpr std::array harnesses{
    Harness{"google-benchmark", read_google_benchmark_json, read_google_benchmark},
    Harness{"catch2", nullptr, read_catch2},
    Harness{"go", read_go_json, read_go, "ns/op"},
    Harness{"libtest", nullptr, read_libtest},
    Harness{"criterion", nullptr, read_criterion},
    Harness{"divan", nullptr, read_divan},
    Harness{"gungraun", nullptr, read_gungraun},
    Harness{"pytest-benchmark", read_pytest_benchmark_json, read_pytest_benchmark},
    Harness{"asv", nullptr, read_asv},
    Harness{"hyperfine", read_hyperfine_json, read_hyperfine},
    Harness{"jmh", read_jmh_json, read_jmh},
    Harness{"benchmarkdotnet", read_benchmarkdotnet_json, read_benchmarkdotnet},
    Harness{"vitest", read_vitest_json, read_vitest},
    Harness{"mitata", read_mitata_json, read_mitata},
    Harness{"benchmark.js", nullptr, read_benchmark_js},
    Harness{"bmf", read_bencher_json, nullptr},
    Harness{"github-action-benchmark", read_action_json, nullptr},
};

struct Attempt {
  Results results{};
  std::vector<std::string> harnesses{};
};

Attempt read_all(const Output& output, std::string_view only) {
  Attempt attempt;
  Results& results = attempt.results;
  for (const auto& harness : harnesses) {
    if (!only.empty() && harness.name != only) continue;
    results.next_harness();
    if (harness.read_json) harness.read_json(output.documents, results);
    if (results.has_found_any()) {
      for (const auto& problem : output.json_problems.invalid) results.unread(problem);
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
  texts.reserve(lines.size());
  for (const auto& line : lines) texts.push_back(line.text);
  return launcher_prefixes(texts);
}

}  // namespace

std::vector<std::string> harness_names() {
  std::vector<std::string> names;
  names.reserve(harnesses.size());
  for (const auto& harness : harnesses) names.emplace_back(harness.name);
  return names;
}

std::string read_harnesses(const Output& output, std::string_view only, Sheet& sheet) {
  // A CI log's time may stand before a build tool's level.
  constexpr int most_launchers = 2;
  Attempt best = read_all(output, only);
  Lines lines;
  for (int peeled = 0; peeled < most_launchers; ++peeled) {
    const auto prefixes = prefixes_of(peeled == 0 ? output.lines : lines);
    if (prefixes.lengths.empty()) break;
    if (peeled == 0) lines = output.lines;
    for (std::size_t at = 0; at < lines.size(); ++at) lines[at].text.erase(0, prefixes.lengths[at]);
    Output inner = split_off_json(lines);
    inner.documents.insert(inner.documents.begin(), output.documents.begin(), output.documents.end());
    // A line with no prefix may have been taken for a document of its own, out of the middle of another.
    if (!output.documents.empty() && inner.json_problems.invalid.empty())
      inner.json_problems.invalid = output.json_problems.invalid;
    Attempt attempt = read_all(inner, only);
    const auto gain = attempt.results.merit() - best.results.merit();
    if (!attempt.harnesses.empty() && (gain > 0 || (gain == 0 && prefixes.certain)))
      best = std::move(attempt);
  }
  if (!best.harnesses.empty()) best.results.write_to(sheet);
  return join(best.harnesses, ", ");
}

}  // namespace holdfast::numbers
