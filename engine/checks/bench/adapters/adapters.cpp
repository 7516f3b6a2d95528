#include <holdfast/checks/bench/adapters/adapter.hpp>

namespace holdfast::checks::bench {

// C++
Harness google_benchmark_harness();

// Rust

// Python, JavaScript and Java

const std::vector<Harness>& harnesses() {
  static const std::vector<Harness> table{
      // C++
      google_benchmark_harness(),

      // Rust

      // Python, JavaScript and Java
  };
  return table;
}

}  // namespace holdfast::checks::bench
