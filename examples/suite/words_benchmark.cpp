// A small suite for scripts/run. To see the gate go red, change std::unordered_map to std::map.
#include <algorithm>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include <benchmark/benchmark.h>

namespace {

std::vector<std::string> make_words(std::int64_t count) {
  std::vector<std::string> words;
  for (std::int64_t index = 0; index < count; ++index) words.push_back(std::to_string(index * 7919 % 1009));
  return words;
}

void count_words(benchmark::State& state) {
  const auto words = make_words(state.range(0));
  for ([[maybe_unused]] auto step : state) {
    std::unordered_map<std::string, int> counts;
    for (const auto& word : words) ++counts[word];
    benchmark::DoNotOptimize(counts);
  }
}

void sort_words(benchmark::State& state) {
  const auto words = make_words(state.range(0));
  for ([[maybe_unused]] auto step : state) {
    auto sorted = words;
    std::sort(sorted.begin(), sorted.end());
    benchmark::DoNotOptimize(sorted);
  }
}

BENCHMARK(count_words)->Range(64, 32768);
BENCHMARK(sort_words)->Range(64, 32768);

}  // namespace
