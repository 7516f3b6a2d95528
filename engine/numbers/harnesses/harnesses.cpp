#include <holdfast/numbers/harnesses/harnesses.hpp>

#include <array>

#include <holdfast/base/text.hpp>
#include <holdfast/numbers/harnesses/readers.hpp>

namespace holdfast::numbers {
namespace {

struct Harness {
  std::string_view name;
  void (*read_json)(const Documents&, Results&);
  void (*read_console)(const Lines&, Results&);
};

constexpr std::array harnesses{
    Harness{"google-benchmark", read_google_benchmark_json, read_google_benchmark},
    Harness{"catch2", nullptr, read_catch2},
    Harness{"go", read_go_json, read_go},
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

}  // namespace

std::vector<std::string> harness_names() {
  std::vector<std::string> names;
  names.reserve(harnesses.size());
  for (const auto& harness : harnesses) names.emplace_back(harness.name);
  return names;
}

std::string read_harnesses(const Output& output, std::string_view only, Sheet& sheet) {
  Results results;
  std::vector<std::string> found;
  for (const auto& harness : harnesses) {
    if (!only.empty() && harness.name != only) continue;
    const auto before = results.size();
    results.next_process();
    if (harness.read_json) harness.read_json(output.documents, results);
    // Where a harness prints both, its JSON has the same results with more digits.
    if (harness.read_console && results.size() == before) harness.read_console(output.lines, results);
    if (results.size() > before || !only.empty()) found.emplace_back(harness.name);
  }
  results.write_to(sheet);
  return join(found, ", ");
}

}  // namespace holdfast::numbers
