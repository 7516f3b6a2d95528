#include "described.hpp"
#include "engine/base/text.hpp"
#include "support/catch.hpp"

using namespace holdfast;
using namespace holdfast::numbers;

TEST_CASE("Google Benchmark's console", "[numbers]") {
  const std::string header =
      "Load Average: 1.6, 0.9\n------\nBenchmark   Time   CPU   Iterations UserCounters...\n------\n";
  CHECK(described(header + "BM_a<int, 8>/64  7.5 ns  4 ns  100 bytes_per_second=1.5G/s hit=250m "
                           "items_per_second=2M/s n=a\n") ==
        "BM_a<int, 8>/64=7.5ns | BM_a<int, 8>/64:bytes_per_second=1.5GiB/s | BM_a<int, 8>/64:cpu=4ns | "
        "BM_a<int, 8>/64:hit=0.25 | BM_a<int, 8>/64:items_per_second=2M/s");
  const std::string aggregates =
      "a_mean  4 ns  4 ns  3\na_median  2 ns  2 ns  3\na_stddev  1 ns  1 ns  3\na_cv  5 %  5 %  3\na_max  9 "
      "ns  9 ns  3\n";
  CHECK(described(header + "a  9 ns  9 ns  50\na  1 ns  1 ns  50\na  2 ns  2 ns  50\n" + aggregates) ==
        "a=2ns | a:cpu=2ns");
  CHECK(described(header + aggregates + "a_BigO  2.1 N  2.1 N\na_RMS  4 %  4 %\n") == "a=2ns | a:cpu=2ns");
  CHECK(described(header + "BM_mean  4 ns  3 ns  70\n") == "BM_mean=4ns | BM_mean:cpu=3ns");
  CHECK(described(header + "a  ERROR OCCURRED: 'no input'\n") == "!a: 'no input'");
  CHECK(described(
            "Benchmark  Time  CPU  Iterations       hits  two words\na  1 ms  2 ms  9  1.5k  3 label\n") ==
        "a=1ms | a:cpu=2ms | a:hits=1.5k | a:two words=3");
  CHECK(described(header + "a  1 ms  2 ms  9 two words=3\n") == "a=1ms | a:cpu=2ms | a:two words=3");
  CHECK(contains(described(header + "a  1 ms  2 ms  9 hit=nan\n"), "!a:hit is not a finite"));
}

TEST_CASE("Google Benchmark's JSON, after a build's chatter", "[numbers]") {
  CHECK(
      described(R"([ 50%] Building 3 files
[1/2] Linking
{"context": {"num_cpus": 2}, "benchmarks": [
 {"name": "a", "run_type": "iteration", "iterations": 9, "real_time": 1e1, "time_unit": "us", "bytes_per_second": 5},
 {"name": "a", "run_type": "iteration", "iterations": 9, "real_time": 20, "time_unit": "us", "bytes_per_second": 7},
 {"name": "a_cv", "run_name": "a", "run_type": "aggregate", "aggregate_name": "cv", "real_time": NaN, "time_unit": "us"},
 {"name": "b_median", "run_name": "b", "run_type": "aggregate", "aggregate_name": "median", "real_time": 3, "time_unit": "ns"},
 {"name": "c", "error_occurred": true, "error_message": "no input", "real_time": 0, "time_unit": "ns"},
 {"name": "d", "real_time": Infinity, "time_unit": "ns"}]}
done in 3 s)") ==
      "a=15us | a:bytes_per_second=6B/s | b=3ns | !d is not a finite number (stdout line 9) | !c: no input");
}

TEST_CASE("Catch2's mean, under a name that wraps", "[numbers]") {
  const auto test_case = [](const std::string& name, const std::string& rows) {
    const std::string rule = std::string(79, '-') + "\n";
    return rule + name + "\n" + rule + "a.cpp:4\n" + std::string(79, '.') + "\n\n" +
           "benchmark name     samples   iterations  est run time\n   mean  low mean  high mean\n" + rule +
           rows + "\n";
  };
  const std::string figures = "   100   3   9 ms\n    2 us  1 us  3 us\n    5 ns  4 ns  6 ns\n";
  CHECK(described(test_case("one", "sort 10 with a\nlong name" + figures)) == "sort 10 with a long name=2us");
  const auto cut_short = test_case("one", "x   100   3   9 ms\n    2 us  1 us  3 us");
  CHECK(extract({{"stdout", cut_short}, {"stderr", "warning"}}, {}).readings.at(0).name == "x");
  CHECK(described(test_case("one", "map<int>\n::insert" + figures)) == "map<int>::insert=2us");
  CHECK(described(test_case("one", "x" + figures) + test_case("two", "x" + figures)) ==
        "x (one)=2us | x (two)=2us");
  CHECK(contains(described(test_case("one", "x   100   3   9 ms\nBenchmark failed (boom)\n")),
                 "!one: Benchmark failed (boom)"));
}

TEST_CASE("go test -bench", "[numbers]") {
  CHECK(described("BenchmarkA-8 \t100\t 5.5 ns/op\t 9 MB/s\t 16 B/op\t 1 allocs/op\t 3 hits/op\n") ==
        "BenchmarkA=5.5ns/op | BenchmarkA:allocs=1allocs/op | BenchmarkA:bytes=16B/op | "
        "BenchmarkA:hits/op=3hits/op | "
        "BenchmarkA:throughput=9MB/s");
  CHECK(described("BenchmarkA/n-64 1 5 ns/op\nBenchmarkA/n-128 1 6 ns/op") ==
        "BenchmarkA/n-64=5ns/op | BenchmarkA/n-128=6ns/op");
  CHECK(described("BenchmarkA/n-64 1 5 ns/op") == "BenchmarkA/n-64=5ns/op");
  CHECK(described("BenchmarkA 1 5 ns/op\nBenchmarkA-2 1 3 ns/op") ==
        "BenchmarkA=5ns/op | BenchmarkA-2=3ns/op");
  CHECK(described("pkg: x\nBenchmarkA-2 1 5 ns/op\nBenchmarkA-2 1 7 ns/op\npkg: y\nBenchmarkA-2 1 9 ns/op") ==
        "BenchmarkA (x)=6ns/op | BenchmarkA (y)=9ns/op");
  CHECK(described("BenchmarkA-2 \thello\n  100\t 5 ns/op\n--- FAIL: BenchmarkB-2\n") ==
        "BenchmarkA=5ns/op | !BenchmarkB-2: failed");
  CHECK(described(R"({"Action": "output", "Package": "x", "Output": "BenchmarkA-2 \t"}
{"Action": "output", "Package": "x", "Output": " 100\t 5 ns/op\n"})") == "BenchmarkA=5ns/op");
  CHECK(from_stdout("BenchmarkA 1 5 ns/op 1 allocs/op").readings.at(1).better == Better::lower);
}

TEST_CASE("Rust's harnesses", "[numbers]") {
  CHECK(described("test a::b ... bench:  1,200.5 ns/iter (+/- 4) = 80 MB/s\ntest c ... FAILED") ==
        "a::b=1200.5ns/iter | a::b:throughput=80MB/s | !c: failed");
  CHECK(from_stdout("test c ... FAILED").format == "text");
  CHECK(described("a long name\n   time:   [1 µs 2 µs 3 µs]\n   thrpt:  [4 MiB/s 5 MiB/s 6 MiB/s]\n change:\n"
                  "   time:   [-1.0% +0.5% +2.0%] (p = 0.7 > 0.05)\nb  time:   [999 ns 1.1 µs 1.2 µs]") ==
        "a long name=2µs | a long name:throughput=5MiB/s | b=1.1µs");
  CHECK(
      described("lib::group::fib short:10\n  Instructions:   1734|1700  (+2%)\n  RAM Hits:   3|N/A  (***)") ==
      "lib::group::fib short:10=1734 | lib::group::fib short:10:RAM Hits=3");
}

TEST_CASE("Python's harnesses", "[numbers]") {
  const std::string header = "Name (time in us)   Max   Mean   Outliers  OPS (Kops/s)\n--------\n";
  const std::string row = "test[a b]   28,505.3 (>1000.0)  1,200.5 (1.0)  1;11  108.0 (0.14)\n";
  CHECK(described(header + row + "--------\n3 passed in 0.7s") == "test[a b]=1200.5us");
  const std::string cut_short = "[ 50.00%] ··· a.time_x  ok\n[ 50.00%] ··· == ==\n n\n -- --\n 10  1±0ms";
  CHECK(extract({{"stdout", cut_short}, {"stderr", "took 2"}}, {}).readings.size() == 1);
  CHECK(contains(described(header + row + row), "--benchmark-name=long"));
  CHECK(described(
            R"({"benchmarks": [{"fullname": "b.py::t", "stats": {"mean": 2, "median": 1, "rounds": 9}}]})") ==
        "b.py::t=2s | b.py::t:median=1s");
  CHECK(described("[ 50.00%] ··· Running (a.time_x--)..\n[ 75.00%] ··· a.time_x   11.1±0.01μs\n[100.00%] ··· "
                  "a.time_y   failed") == "a.time_x=11.1μs | !a.time_y: failed");
  CHECK(described("[ 50.00%] ··· a.time_x   ok\n[ 50.00%] ··· ==== ======\n   n\n  ---- ------\n   10  "
                  "1±0ms\n   20  n/a\n  ==== ======") == "a.time_x(10)=1ms");
  CHECK(described("[ 50.00%] ··· a.time_x   1/2 failed\n[ 50.00%] ··· ==== =====\n  --   m\n  ---- "
                  "-----------\n   n   p   q\n"
                  "  ==== ===== =====\n   10  1±0ms  failed\n  ==== ===== =====") ==
        "a.time_x(10, p)=1ms | !a.time_x(10, q): failed");
}

TEST_CASE("hyperfine", "[numbers]") {
  CHECK(
      described(
          "Benchmark 1: sleep 0.01\n  Time (mean ± σ):   11.2 ms ±  0.4 ms  [User: 1.1 ms, System: 0.0 ms]\n"
          "  Range (min … max):  11.0 ms …  12.8 ms  20 runs\n") ==
      "sleep 0.01=11.2ms | sleep 0.01:min=11ms");
  CHECK(described(R"({"results": [{"command": "x", "mean": 2, "stddev": null, "exit_codes": [0, 1]}]})") ==
        "x=2s | !x: exited with a status other than 0");
}

TEST_CASE("JMH and BenchmarkDotNet", "[numbers]") {
  CHECK(described("Benchmark   (n)  Mode  Cnt  Score  Error  Units\nA.b   1  avgt  5  1.5 ± 0.1  ns/op\n"
                  "A.b:·gc.alloc.rate.norm  1  avgt  5  24.0 ± 0.1  B/op\nA.b   2  avgt     2,5    ns/op") ==
        "A.b (avgt, n=1)=1.5ns/op | A.b (avgt, n=1):gc.alloc.rate.norm=24B/op | A.b (avgt, n=2)=2.5ns/op");
  CHECK(
      described(
          R"([{"benchmark": "A.b", "primaryMetric": {"score": 1.5E3, "scoreError": "NaN", "scoreUnit": "ops/ms"}}])") ==
      "A.b=1500ops/ms");
  CHECK(described(
            "BenchmarkDotNet v0.14.0\n| Method | N | Mean | Error | Allocated |\n|--- |-- |---:|---:|---:|\n"
            "| A | 1 | 1,200.5 ns | 2 ns | 2 KB |\n| A | 2 | 3 ns | 1 ns | - |") ==
        "A (N=1)=1200.5ns | A (N=1):bytes=2KiB | A (N=2)=3ns | A (N=2):bytes=0B");
  CHECK(
      described(
          R"({"Benchmarks": [{"FullName": "A", "Statistics": {"Mean": 7}}, {"FullName": "B", "Statistics": null}]})") ==
      "A=7ns | !B: has no result");
}

TEST_CASE("JavaScript's harnesses", "[numbers]") {
  CHECK(described("fib x 2 x 1,431 ops/sec ±0.74% (93 runs sampled)\nbad: \n") ==
        "fib x 2=1431ops/sec | !bad: failed");
  CHECK(
      described(
          " ✓ a.bench.ts > sort 1200ms\n     name   hz  min  max  mean  p75  p99  p995  p999  rme  samples\n"
          "   · by key  1,250.0  0.5  3  1  1  2  2  3  ±0.5%  500   fastest") == "by key=0.8ms");
  CHECK(described(R"({"files": [{"groups": [{"benchmarks": [{"name": "add", "mean": 2, "rank": 1}]}]}]})") ==
        "add=2ms");
}

TEST_CASE("tinybench, before and after its columns changed", "[numbers]") {
  CHECK(described("│ (index) │ Task name │ Latency avg (ns)  │ Latency med (ns) │ Samples │\n"
                  "│ 0       │ 'a b'     │ '170.46 ± 25.63%' │ '90.00 ± 10.00'  │ 586650  │\n") ==
        "a b=170.46ns");
  CHECK(described("│ (index) │ Task Name │ ops/sec     │ Average Time (ns) │ Margin    │ Samples │\n"
                  "│ 0       │ 'a'       │ '3,580,059' │ 279.25            │ '±34.02%' │ 370065  │\n") ==
        "a=279.25ns");
}

TEST_CASE("BenchmarkDotNet's benchmarks are named by their class, whatever their place", "[numbers]") {
  const auto summary = [](std::string_view name, int mean) {
    return fmt::format(
        "// * Detailed results *\n{}.Lookup: DefaultJob\n// * Summary *\nBenchmarkDotNet v0.14.0\n"
        "| Method | Mean | Error |\n|--- |---:|---:|\n| Lookup | {} us | 1 us |\n\n",
        name, mean);
  };
  CHECK(described(summary("Cache", 3) + summary("Sql", 9)) == "Lookup (Cache)=3us | Lookup (Sql)=9us");
}

TEST_CASE("vitest 5's rows have no mark", "[numbers]") {
  CHECK(described("   ✓ sums 2548ms\n     name    hz  min  max  mean  p75  p99  p995  p999  rme  samples\n"
                  "     big   2,000.00  0.4  0.9  0.5  0.5  0.6  0.7  0.8  ±1.38%  2000  fastest\n") ==
        "big=0.5ms");
}

TEST_CASE("a table that vitest 3 prints twice counts once", "[numbers]") {
  const auto table = [](const std::string& file) {
    return " ✓ " + file +
           " 657ms\n     name    hz  min  max  mean  p75  p99  p995  p999  rme  samples\n"
           "   · f   2,000.00  0.4  0.9  0.5  0.5  0.6  0.7  0.8  ±1.38%  2000\n\n";
  };
  CHECK(described(table("a.js") + table("a.js")) == "f=0.5ms");
  CHECK(described(table("a.js") + table("b.js")) == "f (a.js)=0.5ms | f (b.js)=0.5ms");
}

TEST_CASE("mitata", "[numbers]") {
  CHECK(
      described("clk: ~3.10 GHz\nbenchmark      avg (min … max) p75 / p99    (min … top 1%)\n-------- -----\n"
                "spin 10   605.05 ns/iter   1.27 µs █\n       (279.02 ns … 2.26 µs)   1.65 µs █\n\n"
                "• sums\n-------- -----\nspin 10   210.18 ps/iter 102.78 ps █ !\n\n"
                "summary\n  spin 10\n   9.58x faster than b\n\n"
                "-------- -----\nlong   1.50 m/iter  32.22 ns   1.03 µs █\nthrows    error: boom") ==
      "spin 10=605.05ns | spin 10 (sums)=210.18ps | long=1.5min | !throws: boom");
  CHECK(described(R"({"layout": [{"name": null}, {"name": "g"}], "benchmarks": [
      {"group": 1, "runs": [{"name": "a", "stats": {"avg": 3, "p50": 2, "min": 1}}]},
      {"group": 9, "runs": [{"name": "b", "error": {"message": "boom"}}]}]})") ==
        "a=3ns | a:median=2ns | a:min=1ns | !b: boom");
}

TEST_CASE("a JMH benchmark's scope leaves out the parameters of others", "[numbers]") {
  const auto read =
      from_stdout("Benchmark  (m)  (n)  Mode  Cnt  Score  Error  Units\nA.b  N/A  1  avgt  2  ns/op");
  CHECK(read.readings.at(0).scope == "avgt, n=1");
}

TEST_CASE("the formats of other benchmark trackers", "[numbers]") {
  CHECK(described(R"({"a": {"throughput": {"value": 2}, "latency": {"value": 5, "lower_value": 4}}})") ==
        "a=5ns | a:throughput=2ops/s");
  CHECK(described(R"([{"name": "a", "value": 5, "unit": "req/s", "range": "3"}])") == "a=5req/s");
  CHECK(described(R"([{"name": "a", "value": 5, "unit": "s"}, {"name": "a", "value": 6, "unit": "s"}])") ==
        "a=5s | a#2=6s");
  CHECK(from_stdout(R"({"a": {"b": {"value": 2, "count": 3}}})").format == "json");
}

TEST_CASE("a harness's shape is its names, in any order", "[numbers]") {
  const std::string a = "BenchmarkA-2 10 5 ns/op\n";
  const std::string b = "BenchmarkB-2 99 6 ns/op\n";
  CHECK(aligned(a + b, "compiling\n" + b + a));
  const auto change = compare_shapes(from_stdout(a + b), from_stdout(a));
  REQUIRE((change && change->expected));
  CHECK(change->expected->text == "BenchmarkB");
}
