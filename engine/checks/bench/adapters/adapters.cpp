#include <holdfast/checks/bench/adapters/adapter.hpp>

#include <holdfast/base/text.hpp>

namespace holdfast::checks::bench {

// Go
Harness go_harness();

// C++
Harness google_benchmark_harness();
Harness catch2_harness();

// Rust
Harness criterion_harness();
Harness divan_harness();
Harness libtest_harness();

// Python, JavaScript and Java
Harness pytest_benchmark_harness();
Harness vitest_harness();
Harness jmh_harness();

const std::vector<Harness>& harnesses() {
  static const std::vector<Harness> table{
      // Go
      go_harness(),

      // C++
      google_benchmark_harness(),
      catch2_harness(),

      // Rust
      criterion_harness(),
      divan_harness(),
      libtest_harness(),

      // Python, JavaScript and Java
      pytest_benchmark_harness(),
      vitest_harness(),
      jmh_harness(),
  };
  return table;
}

Words distinct_lines(std::string_view text) {
  Words lines;
  std::set<std::string_view> seen;
  for (const auto line : split_lines(without_byte_order_mark(text))) {
    if (!trim(line).empty() && seen.insert(trim(line)).second) lines.emplace_back(trim(line));
  }
  return lines;
}

Words harness_choices() {
  Words names;
  for (const auto& harness : harnesses()) names.emplace_back(harness.name);
  names.emplace_back("none");
  return names;
}

}  // namespace holdfast::checks::bench
