// Verdicts that depend on how the output was read.
#include "engine/base/text.hpp"
#include "printed.hpp"
#include "support/catch.hpp"

using namespace holdfast;
using namespace holdfast::testing::printed;
using report::Verdict;
using testing::finding;

namespace {

Printer always(const std::string& text) { return sides(text, text); }

}  // namespace

TEST_CASE("a glob does not hold on the rows that are left", "[bench]") {
  const std::string good = "BenchmarkA-2 10 5 ns/op\n";
  const std::string torn = good + "BenchmarkB-2 10 9000ns/op\n";
  const std::string glob = "hold: {'Benchmark*': {max: 10 ns/op}}";
  CHECK(bench(glob, always(good)).verdict == Verdict::held);
  const auto refused = bench(glob, always(torn));
  CHECK(refused.verdict == Verdict::untrusted);
  REQUIRE(finding(refused, "row-unread"));
  CHECK(contains(finding(refused, "row-unread")->detail, "line 2: BenchmarkB-2"));

  const auto named = bench("hold: {BenchmarkA: {max: 10 ns/op}}", always(torn));
  CHECK(named.verdict == Verdict::held);
  CHECK(finding(named, "row-passed-over"));
}

TEST_CASE("a number is new only if the base is known to lack it", "[bench]") {
  const std::string glob = "hold: {'*': {regress: 5%}}";
  const std::string first = "BenchmarkA-2 10 5.00 ns/op\n";
  const std::string both = first + "BenchmarkB-2 10 9.00 ns/op\n";
  CHECK(bench(glob, sides(first, both)).verdict == Verdict::held);
  for (const auto& printer :
       {sides(first + "BenchmarkB-2 10 2.00ns/op\n", both),
        sides("a: 5.00 ms\nload: 2.00 ms", "a: 5.00 ms\nread: 1.00 ms\nparse: 8.00 ms")}) {
    const auto check = bench(glob, printer);
    CHECK(check.verdict == Verdict::inconclusive);
    CHECK(finding(check, "number-unpaired"));
  }
}

TEST_CASE("a change is judged across units, and in the direction of a rate", "[bench]") {
  const auto verdict = [](const std::string& base, const std::string& head) {
    return bench("hold: {'*': {regress: 5%}}", sides(base, head)).verdict;
  };
  CHECK(verdict("wait (nsec): avg=800.50", "wait (usec): avg=40.50") == Verdict::broken);
  CHECK(verdict("wait (usec): avg=40.50", "wait (nsec): avg=800.50") == Verdict::held);
  CHECK(verdict("Sent/sec: 8.00MB", "Sent/sec: 4.00MB") == Verdict::broken);
  CHECK(verdict("Sent/sec: 4.00MB", "Sent/sec: 8.00MB") == Verdict::held);

  const auto pytest = [](const std::string& rate) {
    return "Name (time in us)   OPS\n--------\ntest_a   " + rate + " (1.0)\n--------";
  };
  CHECK(verdict(pytest("3,000.0000"), pytest("900.0000")) == Verdict::broken);
  CHECK(verdict(pytest("900.0000"), pytest("3,000.0000")) == Verdict::held);

  const auto jmh = [](const std::string& figures) {
    return "Benchmark  Mode  Cnt  Score  Error  Units\nA.b  " + figures;
  };
  CHECK(verdict(jmh("avgt  5  ≈ 10⁻⁵  s/op"), jmh("avgt  5  0.070 ± 0.001  s/op")) == Verdict::broken);
  CHECK(verdict(jmh("avgt  5  0.070 ± 0.001  s/op"), jmh("avgt  5  ≈ 10⁻⁵  s/op")) == Verdict::held);
  CHECK(verdict(jmh("thrpt  5  2100,500 ± 1,000  ops/s"), jmh("thrpt  5  318,250 ± 1,000  ops/s")) ==
        Verdict::broken);
}

TEST_CASE("a comma that may be either mark is reported, until the check says which", "[bench]") {
  const std::string rule = "hold: {t: {max: 2 s}}\n";
  const auto assumed = bench(rule, always("t: 1,250 s"));
  CHECK(assumed.verdict == Verdict::broken);
  CHECK(finding(assumed, "commas-assumed"));
  CHECK(bench(rule + "decimal_mark: comma", always("t: 1,250 s")).verdict == Verdict::held);
  CHECK_FALSE(finding(bench(rule + "decimal_mark: point", always("t: 1,250 s")), "commas-assumed"));

  const auto mixed = bench(rule, always("t: 1,250 s\nu: 0,5 s\nv: 0.5 s"));
  CHECK(mixed.verdict == Verdict::untrusted);
  CHECK(finding(mixed, "decimal-mark-unknown"));
}

TEST_CASE("JSON that is read as text is named", "[bench]") {
  CHECK(finding(bench("{}", always(R"({"a": 2 "b": 3})")), "read-as-text"));
  CHECK_FALSE(finding(bench("{}", always(R"({"a": 2, "b": 3})")), "read-as-text"));
}

TEST_CASE("a rule that turns on a number's sixteenth digit is not judged", "[bench]") {
  const auto check = [](const std::string& limit) {
    return bench("hold: {sum: {max: " + limit + "}}", always("sum: 9007199254740993"));
  };
  CHECK(check("9100000000000000").verdict == Verdict::held);
  CHECK(check("9007199254740992").verdict == Verdict::untrusted);
}

TEST_CASE("a number that was constant at first is not held on those pairs alone", "[bench]") {
  const auto later = [](int value) {
    return bench("hold: {t: {regress: 5%}, u: {regress: 5%}}", [=](int run, bool base) {
      return fmt::format("t: {} ms\nu: {} ms\n", base || run <= 7 ? 200 : value,
                         base ? 200 + run % 3 : (run % 3 == 0 ? 250 : 200));
    });
  };
  CHECK(later(250).verdict == Verdict::broken);
  CHECK(later(200).verdict != Verdict::broken);
}
