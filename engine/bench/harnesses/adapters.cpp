#include "engine/base/text.hpp"
#include "engine/bench/harnesses/adapter.hpp"

namespace holdfast::checks::bench {

// In the order in which they are tried. Each row names a function `Harness NAME_harness()` of this folder.
#define HOLDFAST_HARNESSES(ROW) \
  ROW(go)                       \
  ROW(google_benchmark)         \
  ROW(catch2)                   \
  ROW(criterion)                \
  ROW(divan)                    \
  ROW(libtest)                  \
  ROW(pytest_codspeed)          \
  ROW(asv)                      \
  ROW(pytest_benchmark)         \
  ROW(vitest)                   \
  ROW(tinybench)                \
  ROW(mitata)                   \
  ROW(jmh)

#define HOLDFAST_DECLARE_HARNESS(name) Harness name##_harness();
#define HOLDFAST_MAKE_HARNESS(name) name##_harness(),
HOLDFAST_HARNESSES(HOLDFAST_DECLARE_HARNESS)

const std::vector<Harness>& harnesses() {
  static const std::vector<Harness> table{HOLDFAST_HARNESSES(HOLDFAST_MAKE_HARNESS)};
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
