// The same numbers, as other locales, launchers and tools print them.
#include "described.hpp"
#include "engine/base/text.hpp"
#include "support/catch.hpp"

using namespace holdfast;
using namespace holdfast::numbers;

namespace {

std::string jmh_table(const std::string& rows) {
  return "Benchmark  Mode  Cnt  Score  Error  Units\n" + rows;
}

}  // namespace

TEST_CASE("a unit may stand in brackets, in a heading or in the label", "[numbers]") {
  CHECK(described("Time per call:   7.250 [ms] (mean)") == "Time per call=7.25ms");
  CHECK(described("Sent/sec:   3.50MB") == "Sent/sec=3.5MB/sec");
  CHECK(described("Latency (ms):\n   min:  2.10\n   avg:  4.75") == "min=2.1ms | avg=4.75ms");
  CHECK(described("sent: 3 MBytes") == "sent=3MBytes");
  const auto in_nanoseconds = from_stdout("wait (nsec): min=5, avg=800.5").readings.at(1);
  const auto in_microseconds = from_stdout("wait (usec): min=5, avg=40.5").readings.at(1);
  CHECK(in_nanoseconds.unit == "nsec");
  CHECK(in_microseconds.unit == "usec");
  CHECK(in_nanoseconds.identity == in_microseconds.identity);
}

TEST_CASE("the next label is no unit, and an SI prefix no minute", "[numbers]") {
  CHECK(described("tps: 55.50 qps: 990.00") == "tps=55.5tps | qps=990qps");
  CHECK(contains(described("      │ sec/op │\nParse-8   3.500m ± 1%"), "Parse-8=3.5ms"));
  CHECK(described("took: 3.5m") == "took=3.5m");
  CHECK(described("time: 2:05") == "time=125s");
}

TEST_CASE("the whole output decides the decimal mark", "[numbers]") {
  CHECK(described("real\t0m7,125s") == "real=7.125s");
  CHECK(described("a: 1,250 ms\nb: 0,5 ms") == "a=1.25ms | b=0.5ms");
  CHECK(described("a: 1,250 ms\nb: 0.5 ms") == "a=1250ms | b=0.5ms");
  CHECK(from_stdout("a: 1,250 ms\nb: 0.5 ms").readings.at(0).ambiguity == Ambiguity::none);
  CHECK(from_stdout("a: 1,250 ms").readings.at(0).ambiguity == Ambiguity::decimal_comma);
  CHECK(described("a: 1,250 ms", {.decimal_mark = DecimalMark::comma}) == "a=1.25ms");
  CHECK(from_stdout("sizes: 128,256,512").readings.at(0).ambiguity == Ambiguity::list);
  CHECK(described(jmh_table("A.b  thrpt  5  318,250 ± 1,500  ops/s")) == "A.b=318.25ops/s");
  CHECK(described("BenchmarkDotNet v0.14.0\n| Method | Mean | Error |\n|--- |---:|---:|\n"
                  "| A | 1.234,5 ns | 0,25 ns |") == "A=1234.5ns");
}

TEST_CASE("JMH's signs are read however a console damages them", "[numbers]") {
  for (const std::string sign : {"±", "?", "Â±", "\xB1", "+/-"})
    CHECK(described(jmh_table("A.b  avgt  5  6.500 " + sign + " 0.125  us/op")) == "A.b=6.5us/op");
  for (const std::string tiny : {"≈ 10⁻⁵", "? 10??", "≈ 0"})
    CHECK(described(jmh_table("A.b  avgt  25  " + tiny + "    s/op")) == "A.b=0s/op");
}

TEST_CASE("a harness is read behind a launcher's prefix", "[numbers]") {
  for (const std::string prefix :
       {"[info] ", "app-1  | ", "3: ", "[java] ", "2031-04-05T06:07:08.9Z [INFO] "}) {
    INFO(prefix);
    const auto text = fmt::format("{0}{1}{0}A.b  thrpt  5  318.250 ± 1.500  ops/s", prefix, jmh_table(""));
    CHECK(described(text) == "A.b=318.25ops/s");
  }
}

TEST_CASE("a row is read though other output runs into it", "[numbers]") {
  CHECK(described("ii.test set::add ... bench:  70,500 ns/iter (+/- 9)") == "set::add=70500ns/iter");
  CHECK(described("test set::add ... error: no baseline\nbench:  70 ns/iter (+/- 9)") ==
        "set::add=70ns/iter");
  CHECK(described("readyBenchmarkAdd-4  100  7.5 ns/op") == "BenchmarkAdd=7.5ns/op");
  CHECK(described("> lint passed\nadd x 1,500 ops/sec ±0.5% (90 runs sampled)\nFastest is add") ==
        "add=1500ops/sec");
}

TEST_CASE("a result that lost its name is reported with its line", "[numbers]") {
  const std::string named = "test a ... bench:  5 ns/iter (+/- 1)\n";
  CHECK(from_stdout(named + "benchmarks done\n").unread.empty());
  CHECK(from_stdout(named + "bench:  7 ns/iter (+/- 1)\n").unread ==
        std::vector<std::string>{"stdout line 2: bench:  7 ns/iter (+/- 1)"});
}

TEST_CASE("harnesses' less usual columns and names", "[numbers]") {
  const auto rate = from_stdout("Name (time in ms)    OPS\n--------\ntest_save   1,250.0000 (1.0)\n--------");
  CHECK(rate.readings.at(0).value == 1250);
  CHECK(rate.readings.at(0).unit == "ops/s");
  CHECK(described("[ 50.00%] ··· a.time_x   ok\n[ 50.00%] ··· ====== ========= =========\n"
                  "              --           size\n              ------ -------------------\n"
                  "               way     (1, 2)    (3, 4)\n              ====== ========= =========\n"
                  "               left   1.0±0ms   7.0±0ms\n              ====== ========= =========") ==
        "a.time_x(left, (1, 2))=1ms | a.time_x(left, (3, 4))=7ms");
  CHECK(described("test a ... bench:  9 cycles/iter (+/- 1)") == "a=9cycles/iter");
  CHECK(described("Benchmark 1: \n  Time (mean ± σ):   2.5 ms ±  0.4 ms\n") == "unnamed=2.5ms");
}

TEST_CASE("JSON with a trailing comma is read, and other broken JSON is named", "[numbers]") {
  CHECK(described(R"({"results": [{"command": "x", "mean": 2, "stddev": 1,},]})") == "x=2s");
  CHECK(from_stdout(R"({"p50": 2, "p99": 3,})").read_as_text.empty());
  CHECK(from_stdout(R"({"p50": 2 "p99": 3})").read_as_text.size() == 1);
}

TEST_CASE("a whole number keeps the digits that a double cannot hold", "[numbers]") {
  CHECK(from_stdout("sum: 9007199254740993").readings.at(0).long_digits == "9007199254740993");
  CHECK(from_stdout("sum: 900719").readings.at(0).long_digits.empty());
}
