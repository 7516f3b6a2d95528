// One row of a good output is damaged. The result must be the same numbers, or a refusal that says so.
#include <algorithm>
#include <array>

#include "described.hpp"
#include "engine/base/random.hpp"
#include "engine/base/text.hpp"
#include "engine/numbers/digits.hpp"
#include "support/catch.hpp"

using namespace holdfast;
using namespace holdfast::numbers;

namespace {

/// In `row`, NAME and FIGURE stand for a benchmark's name and its main figure.
struct Layout {
  std::string harness;
  std::string head;
  std::string row;
  std::string tail{};
  std::string between = "\n";
};

std::vector<Layout> layouts() {
  const std::string rule = std::string(79, '-') + "\n";
  return {
      {"google-benchmark", "------\nBenchmark        Time      CPU   Iterations\n------\n",
       "NAME      FIGURE ns    4.00 ns    1000"},
      {"catch2",
       rule + "case\n" + rule + "a.cpp:4\n" + std::string(79, '.') +
           "\n\nbenchmark name     samples   iterations  est run time\n   mean  low mean  high mean\n" + rule,
       "NAME    100    3    9.1 ms\n    FIGURE us    1.5 us    3.5 us\n    5.5 ns    4.5 ns    6.5 ns\n"},
      {"go", "pkg: shop\n", "BenchmarkNAME-4 \t 1000\t FIGURE ns/op", "PASS\n"},
      {"libtest", "running 3 tests\n", "test NAME ... bench:     FIGURE ns/iter (+/- 4.25)"},
      {"criterion", "", "NAME     time:   [1.5000 µs FIGURE µs 999.50 µs]"},
      {"divan", "codec     fastest  │ slowest  │ median   │ mean     │ samples │ iters\n",
       "├─ NAME   1.5 ns   │ 999.5 ns │ FIGURE ns │ 3.5 ns   │ 100     │ 3200"},
      {"gungraun", "", "lib::group::NAME\n  Instructions:    FIGURE|N/A    (*********)"},
      {"pytest-benchmark", "Name (time in us)     Min     Mean     Rounds\n--------\n",
       "test_NAME    1.5000 (1.0)    FIGURE (1.0)    500", "--------\n"},
      {"asv", "", "[ 75.00%] ··· suite.time_NAME     FIGURE±0.1μs"},
      {"hyperfine", "",
       "Benchmark 1: NAME\n  Time (mean ± σ):   FIGURE ms ±  0.4 ms  [User: 1.1 ms, System: 0.5 ms]\n"},
      {"jmh", "Benchmark   Mode  Cnt   Score   Error  Units\n",
       "Shop.NAME   avgt    5  FIGURE ± 0.125  ns/op"},
      {"benchmarkdotnet", "BenchmarkDotNet v0.14.0\n| Method | Mean | Error |\n|--- |---:|---:|\n",
       "| NAME | FIGURE ns | 0.25 ns |"},
      {"vitest", " ✓ a.bench.ts > sort\n     name   hz  min  max  mean  p75  p99  p995  p999  rme  samples\n",
       "   · NAME  FIGURE  0.5  3.5  1.5  1.5  2.5  2.5  3.5  ±0.5%  500"},
      {"mitata", "benchmark      avg (min … max) p75 / p99    (min … top 1%)\n-------- -----\n",
       "NAME   FIGURE ns/iter   1.25 µs █\n       (1.50 ns … 2.25 µs)   1.75 µs █\n"},
      {"benchmark.js", "", "NAME x FIGURE ops/sec ±0.75% (93 runs sampled)"},
      {"google-benchmark",
       R"({"context": {"num_cpus": 2}, "benchmarks": [)"
       "\n",
       R"({"name": "NAME", "real_time": FIGURE, "time_unit": "ns"})", "]}\n", ",\n"},
      {"go", "", R"({"Action": "output", "Package": "p", "Output": "BenchmarkNAME-4 10 FIGURE ns/op\n"})"},
      {"pytest-benchmark", "{\"benchmarks\": [\n",
       R"({"fullname": "NAME", "stats": {"mean": FIGURE, "rounds": 9}})", "]}\n", ",\n"},
      {"hyperfine", "{\"results\": [\n", R"({"command": "NAME", "mean": FIGURE, "stddev": 0.5})", "]}\n",
       ",\n"},
      {"jmh", "[\n", R"({"benchmark": "NAME", "primaryMetric": {"score": FIGURE, "scoreUnit": "ns/op"}})",
       "]\n", ",\n"},
      {"benchmarkdotnet", "{\"Benchmarks\": [\n", R"({"FullName": "NAME", "Statistics": {"Mean": FIGURE}})",
       "]}\n", ",\n"},
      {"vitest", "{\"files\": [{\"groups\": [{\"benchmarks\": [\n",
       R"({"name": "NAME", "mean": FIGURE, "rank": 1})", "]}]}]}\n", ",\n"},
      {"mitata", "{\"layout\": [{\"name\": null}], \"benchmarks\": [\n",
       R"({"group": 0, "runs": [{"name": "NAME", "stats": {"avg": FIGURE, "p50": 2, "min": 1}}]})", "]}\n",
       ",\n"},
      {"bmf", "{\n", R"("NAME": {"latency": {"value": FIGURE}})", "}\n", ",\n"},
      {"github-action-benchmark", "[\n", R"({"name": "NAME", "value": FIGURE, "unit": "ms"})", "]\n", ",\n"},
  };
}

/// `figure` is where the row's main figure starts. Only its line is damaged.
std::string damaged(std::string row, std::size_t figure, Random& random) {
  const std::size_t begin = row.rfind('\n', figure) + 1;
  const std::size_t end = std::min(row.find('\n', figure), row.size());
  switch (random.below(4)) {
    case 0: {
      constexpr std::array strays{"..", "iii", "loading", "warning: slow disk ", "[info] ", "\x1b[0m", "42 "};
      return row.insert(begin, strays.at(random.below(strays.size())));
    }
    case 1: {
      std::vector<std::size_t> gaps;
      for (auto at = begin + 1; at < end; ++at) {
        if (contains(" \t|,", row.substr(at, 1)) && !contains(" \t", row.substr(at - 1, 1)))
          gaps.push_back(at);
      }
      const auto gap = gaps.at(random.below(gaps.size()));
      return row.erase(gap, std::min(row.find_first_not_of(" \t", gap + 1), end) - gap);
    }
    case 2:
      for (auto at = begin + 1; at + 1 < end; ++at) {
        if (row[at] == '.' && is_digit(row[at - 1]) && is_digit(row[at + 1])) row[at] = ',';
      }
      return row;
    default: {
      const auto from = figure + 1 + random.below(end - figure - 1);
      return row.erase(from, end - from);
    }
  }
}

/// Stray text may join a name. That is no silent loss, since the old name is then missing.
bool has_reading(const Extraction& read, const Reading& wanted, std::string_view name) {
  return std::any_of(read.readings.begin(), read.readings.end(), [&](const Reading& each) {
    return !each.secondary && contains(each.name, name) && each.value == wanted.value &&
           each.unit == wanted.unit;
  });
}

bool refuses(const Extraction& read) {
  return !read.errors.empty() || !read.unread.empty() || !read.read_as_text.empty();
}

}  // namespace

TEST_CASE("a damaged row gives the same number or a named refusal", "[numbers]") {
  constexpr std::array names{"Alpha", "Bravo", "Delta"};
  for (const auto& layout : layouts()) {
    Random random(12);
    for (int round = 0; round < 200; ++round) {
      const auto victim = random.below(names.size());
      std::vector<std::string> good, bad;
      for (std::size_t index = 0; index < names.size(); ++index) {
        const auto named = replace_all(layout.row, "NAME", names.at(index));
        const auto figure = std::to_string(100'000 + random.below(900'000)).insert(2 + random.below(3), ".");
        good.push_back(replace_all(named, "FIGURE", figure));
        bad.push_back(index == victim ? damaged(good.back(), named.find("FIGURE"), random) : good.back());
      }
      const auto output = [&](const auto& rows) {
        return layout.head + join(rows, layout.between) + "\n" + layout.tail;
      };
      const auto clean = from_stdout(output(good));
      REQUIRE(clean.format == layout.harness);
      REQUIRE_FALSE(refuses(clean));

      const auto read = from_stdout(output(bad));
      INFO(layout.harness << ": " << bad[victim] << " => " << described(output(bad)));
      std::size_t index = 0;
      for (const auto& wanted : clean.readings) {
        if (!wanted.secondary) CHECK((has_reading(read, wanted, names.at(index++)) || refuses(read)));
      }
      REQUIRE(index == names.size());
    }
  }
}
