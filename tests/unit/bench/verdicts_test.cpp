#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/bench/check.hpp"
#include "printed.hpp"
#include "support/catch.hpp"

using namespace holdfast;
using namespace holdfast::testing::printed;
using report::Verdict;
using testing::finding;

TEST_CASE("without rules every number must repeat", "[bench]") {
  CHECK(bench("{}", in_turn({"100 ms", "105 ms"})).result == "STABLE");
  CHECK(bench("{}", in_turn({"100 ms", "125 ms"})).result == "UNSTABLE");
  CHECK(bench("tolerance: 30%", in_turn({"100 ms", "125 ms"})).result == "STABLE");
  CHECK(bench("{}", in_turn({"100 ms", "100 ms (retried)"})).result == "SHAPE-CHANGED");
  CHECK(bench("{}", [](int run, bool) { return run == 0 ? "cold: 900 ms" : "t: 1 ms"; }).result == "STABLE");
}

TEST_CASE("a failed control outranks whatever the numbers say", "[bench]") {
  CHECK(bench("tolerance: 49%", in_turn({"1"})).verdict == Verdict::held);
  CHECK(bench("tolerance: 50%", in_turn({"1", "9"})).verdict == Verdict::untrusted);
  CHECK(bench("{}", in_turn({"none"})).verdict == Verdict::untrusted);
  CHECK(bench("ignore: t", in_turn({"1"})).verdict == Verdict::untrusted);
}

TEST_CASE("a limit is settled early only when there is no doubt", "[bench]") {
  const std::string keys = "{max_runs: 40, hold: {t: {max: 40 ms}}}";
  const auto outcome = [&](const std::vector<std::string>& values) {
    const auto result = bench(keys, in_turn(values));
    return fmt::format("{} after {}", result.result, result.runs);
  };
  CHECK(outcome({"40 ms", "39000 us"}) == "HELD after 7");
  CHECK(outcome({"0.041 s"}) == "BEYOND-LIMIT after 7");
  CHECK(outcome({"81 ms", "99 ms"}) == "BEYOND-LIMIT after 7");
  CHECK(outcome({"41 ms", "45 ms"}) == "BEYOND-LIMIT after 40");
  CHECK(outcome({"30 ms", "30 ms", "90 ms"}) == "HELD after 40");
  const Printer slow_spell = [](int run, bool) { return fmt::format("t: {} ms", run <= 10 ? 50 + run : 30); };
  CHECK(bench(keys, slow_spell).verdict == Verdict::held);
  CHECK(bench("{budget: 20s, hold: {t: {max: 40 ms}}}", in_turn({"41 ms", "45 ms"}), Seconds(1)).runs == 20);
}

TEST_CASE("min, spread, ratio and match each hold and break", "[bench]") {
  CHECK(bench("hold: {t: {min: 900 MB/s}}", in_turn({"1.1 GB/s"})).verdict == Verdict::held);
  CHECK(bench("hold: {t: {min: 900 MB/s}}", in_turn({"0.8 GB/s"})).verdict == Verdict::broken);
  CHECK(bench("hold: {t: {spread: 30%}}", in_turn({"100", "125"})).verdict == Verdict::held);
  CHECK(bench("hold: {t: {spread: 3%}}", in_turn({"100", "105"})).verdict == Verdict::broken);
  const Printer two = sides("", "slow: 1.2 ms\nfast: 300 us\npass 1, 7 MB/s\npass 2, 9 MB/s\n");
  CHECK(bench("hold: {gain: {ratio: [slow, fast], min: 3.9}}", two).verdict == Verdict::held);
  CHECK(bench("hold: {gain: {ratio: [slow, fast], min: 4.1}}", two).verdict == Verdict::broken);
  CHECK(bench("hold: {gain: {ratio: [slow, fsat], min: 1}}", two).verdict == Verdict::untrusted);
  CHECK(bench(R"(hold: {rate: {match: ', (\d+ MB/s)', min: 8 MB/s}})", two).verdict == Verdict::held);
  CHECK(bench(R"(hold: {rate: {match: ', (\d+ MB/s)', max: 8 MB/s}})", two).verdict == Verdict::broken);
}

TEST_CASE("a rule that cannot be applied is never a pass", "[bench]") {
  const auto unmatched = bench("hold: {p99: {max: 1 s}}", in_turn({"1 ms"}));
  CHECK(unmatched.verdict == Verdict::untrusted);
  CHECK(finding(unmatched, "no-such-number")->detail == "the names found: t");
  CHECK(finding(bench("hold: {t: {max: 2 MB}}", in_turn({"1 ms"})), "unit-mismatch"));
  CHECK(finding(bench("hold: {t: {max: 40}}", in_turn({"2 s"})), "unit-mismatch"));
  CHECK(bench("hold: {t: {max: 1 s}}", in_turn({"1 ms", "skipped"})).result == "SHAPE-CHANGED");
  CHECK(bench("hold: {t: {max: 1 s}}", [](int run, bool) {
          return run == 2 ? "noise\nt: 1 ms" : "t: 1 ms";
        }).result == "HELD");
}

TEST_CASE("process numbers are judged only when they are named", "[bench]") {
  CHECK(bench("hold: {'*': {max: 5 ms}}", in_turn({"1 ms"}), Seconds(1)).verdict == Verdict::held);
  CHECK(bench("hold: {'*': {max: 5 ms}, process.wall: {max: 2 s}}", in_turn({"1 ms"}), Seconds(1)).verdict ==
        Verdict::held);
  CHECK(bench("hold: {process.wall: {max: 5 ms}}", in_turn({"none"}), Seconds(1)).verdict == Verdict::broken);
}

TEST_CASE("a comparison stops as soon as it is decided", "[bench]") {
  const auto same = bench("hold: {t: {regress: 5%}}", scaled(1.04));
  CHECK(same.verdict == Verdict::held);
  CHECK(same.runs == 18);
  const auto slower = bench("hold: {t: {regress: 5%}}", scaled(1.06));
  CHECK(slower.result == "REGRESSED");
  CHECK(slower.runs == 18);
  CHECK(*slower.numbers[0].comparison->low == Approx(0.06).margin(1e-4));
  CHECK(bench("hold: {t: {regress: 10 ms}}", scaled(1.06)).verdict == Verdict::held);
  CHECK(bench("hold: {t: {regress: 0.005 s}}", scaled(1.06)).verdict == Verdict::broken);
}

TEST_CASE("the direction comes from the unit or the rule", "[bench]") {
  CHECK(bench("hold: {t: {regress: 5%}}", scaled(1.5, "MB/s")).verdict == Verdict::held);
  CHECK(bench("hold: {t: {regress: 5%}}", scaled(0.9, "MB/s")).verdict == Verdict::broken);
  CHECK(bench("hold: {t: {regress: 100%}}", scaled(0.1, "MB/s")).verdict == Verdict::untrusted);
  CHECK(finding(bench("hold: {t: {regress: 5%}}", scaled(1, "")), "direction-unknown"));
  CHECK(bench("hold: {t: {regress: 5%, better: higher}}", scaled(0.9, "")).verdict == Verdict::broken);
  CHECK(bench("hold: {t: {regress: 5%, better: lower}}", scaled(0.9, "")).verdict == Verdict::held);
}

TEST_CASE("constants compare exactly, unless they are rounded timings", "[bench]") {
  CHECK(bench("hold: {t: {regress: 0%}}", sides("t: 3 B", "t: 3 B")).verdict == Verdict::held);
  CHECK(bench("hold: {t: {regress: 0%}}", sides("t: 3 B", "t: 4 B")).verdict == Verdict::broken);
  CHECK(bench("hold: {t: {regress: 5%}}", sides("t: 0 B", "t: 4 B")).verdict == Verdict::broken);
  CHECK(bench("hold: {t: {regress: 5%}}", sides("t: 999 us", "t: 1.02 ms")).verdict == Verdict::held);
  CHECK(finding(bench("hold: {t: {regress: 5%}}", sides("t: 3 ms", "t: 3 ms")), "too-coarse"));
  CHECK(finding(bench("hold: {t: {regress: 5%}}", sides("t: 3 ms", "t: 4 ms")), "too-coarse"));
  CHECK(finding(bench("hold: {t: {regress: 5%}}", in_turn({"3 ms", "3 ms", "4 ms"})), "too-coarse"));
  CHECK(bench("hold: {t: {regress: 5%}}", sides("t: 3 ms", "t: 6 ms")).verdict == Verdict::broken);
  CHECK(bench("hold: {t: {regress: 5%}}", sides("t: 6 ms", "t: 3 ms")).verdict == Verdict::held);
}

TEST_CASE("too little evidence is inconclusive, and too small a budget is untrusted", "[bench]") {
  const Printer on_the_fence = [](int run, bool base) {
    return fmt::format("t: {}.0 ms", base ? 100 : run % 2 == 0 ? 102 : 108);
  };
  const auto open = bench("{max_runs: 30, hold: {t: {regress: 5%}}}", on_the_fence);
  CHECK(open.verdict == Verdict::inconclusive);
  CHECK(contains(open.summary, "up to 8% worse"));
  CHECK(bench("{max_runs: 9, hold: {t: {regress: 5%}}}", scaled(2)).verdict == Verdict::broken);
  CHECK(bench("{max_runs: 8, hold: {t: {regress: 5%}}}", scaled(2)).verdict == Verdict::untrusted);
  CHECK(finding(bench("{budget: 1s, hold: {t: {regress: 5%}}}", scaled(1), Seconds(1)), "budget-too-small"));
}

TEST_CASE("a subject whose runs alternate is not blamed", "[bench]") {
  int calls = 0;
  const auto result = bench("hold: {t: {regress: 5%}}",
                            [&](int, bool) { return ++calls % 2 == 0 ? "t: 150.0 ms" : "t: 100.0 ms"; });
  CHECK(result.verdict != Verdict::broken);
}

TEST_CASE("runs that are far worse break a number that its median would hold", "[bench]") {
  const auto slow = [](int period, bool in_base_too) {
    return [=](int run, bool base) {
      const bool is_slow = (run + (base ? 1 : 0)) % period == 0 && (in_base_too || !base);
      return fmt::format("t: {}.0 ms", (100 + run % 3) * (is_slow ? 4 : 1));
    };
  };
  for (const int period : {3, 8}) {
    const auto tailed = bench("hold: {t: {regress: 5%}}", slow(period, false));
    CHECK(tailed.result == "REGRESSED");
    CHECK(contains(tailed.summary, "worse in the mean"));
    CHECK(bench("hold: {t: {regress: 5%}}", slow(period, true)).verdict == Verdict::held);
  }
  CHECK(bench("{max_runs: 60, hold: {t: {regress: 5%}}}", slow(8, false)).verdict == Verdict::untrusted);
  const auto once = [](int run, bool base) { return run == 2 && !base ? "t: 400.0 ms" : "t: 100.0 ms"; };
  CHECK(bench("hold: {t: {regress: 5%}}", once).verdict == Verdict::held);
}

TEST_CASE("a renamed number is compared with the one that it replaces", "[bench]") {
  const auto renamed = [](int time) {
    return bench("hold: {'*': {regress: 5%}}",
                 sides("parse: 100 ms\nb: 500 ms", fmt::format("read: {} ms\nb: 500 ms", time)));
  };
  CHECK(renamed(100).verdict == Verdict::held);
  CHECK(renamed(300).verdict == Verdict::broken);
  CHECK(contains(finding(renamed(300), "number-renamed")->message, "parse"));
}

TEST_CASE("numbers on one side only are named, and something must be compared", "[bench]") {
  const auto added = bench("hold: {'*': {regress: 5%}}", sides("a: 1 B", "a: 1 B\nnew: 9 B"));
  REQUIRE(added.verdict == Verdict::held);
  CHECK(finding(added, "number-added")->subject == "new");
  const auto removed = bench("hold: {'*': {regress: 5%}}", sides("a: 1 B\nold: 1 B", "a: 1 B"));
  REQUIRE(removed.verdict == Verdict::held);
  CHECK(finding(removed, "number-removed")->subject == "old");
  CHECK(finding(bench("hold: {'*': {regress: 5%}}", sides("old: 1 B", "new: 9 ms")), "nothing-compared"));
}

TEST_CASE("accept raises the threshold only so far", "[bench]") {
  const std::string keys =
      "{hold: {t: {regress: 5%}}, accept: [{number: t, up_to: 25%, reason: checks bounds}]}";
  CHECK(bench(keys, scaled(1.2)).verdict == Verdict::held);
  CHECK(finding(bench(keys, scaled(1.2)), "slowdown-accepted"));
  CHECK(bench(keys, scaled(1.3)).verdict == Verdict::broken);
}

TEST_CASE("a value is judged whole, however it is grouped or split into units", "[bench]") {
  for (const char* value : {"1 234 567 bytes", "1.234.567 bytes"}) {
    CHECK(bench("hold: {t: {max: 1234567 B}}", in_turn({value})).verdict == Verdict::held);
    CHECK(bench("hold: {t: {max: 1234566 B}}", in_turn({value})).verdict == Verdict::broken);
  }
  for (const char* value : {"2 min 5 s", "2 minutes 5 seconds", "2m 5s", "2 min 4 s 999 ms"}) {
    CHECK(bench("hold: {t: {max: 125 s}}", in_turn({value})).verdict == Verdict::held);
    CHECK(bench("hold: {t: {max: 124.9 s}}", in_turn({value})).verdict == Verdict::broken);
  }
  for (const char* two : {"4 120 ms", "2 s  900 ms", "5 ms 6 ms"})
    CHECK(bench("{}", in_turn({two})).numbers.size() == 2);
}

TEST_CASE("a rule says so when its label has more numbers than it judges", "[bench]") {
  const Printer twice = sides("", "errors: 0\nerrors: 7\n");
  CHECK(finding(bench("hold: {errors: {max: 0}}", twice), "label-repeated"));
  CHECK(bench("hold: {errors*: {max: 0}}", twice).verdict == Verdict::broken);
  CHECK(bench("hold: {errors: {max: 0}, 'errors#2': {max: 7}}", twice).findings.empty());
}

TEST_CASE("a benchmark meets its base whatever others come and go", "[bench]") {
  const auto row = [](const std::string& package, const std::string& name, int time) {
    return fmt::format("pkg: {}\n{}-8 \t1000\t {}.0 ns/op\n", package, name, time);
  };
  const std::string keys = "hold: {'Benchmark*': {regress: 5%}}";
  for (const auto* name : {"BenchmarkGet", "BenchmarkGet/small"}) {
    const std::string base = row("a", name, 100);
    const std::string added = row("b", "BenchmarkGet", 500);
    CHECK(bench(keys, sides(base, base + added)).verdict == Verdict::held);
    CHECK(finding(bench(keys, sides(base, base + added)), "number-removed") == nullptr);
    CHECK(bench(keys, sides(base, row("a", name, 900) + added)).verdict == Verdict::broken);
    CHECK(bench(keys, sides(base + added, row("a", name, 900))).verdict == Verdict::broken);
  }
  const auto noisy = "pkg: a\nBenchmarkGet-8 \t...... 1000\t 900.0 ns/op\n";
  CHECK(bench(keys, sides(row("a", "BenchmarkGet", 100), noisy)).verdict == Verdict::broken);
}

TEST_CASE("what keeps a number from being judged is named", "[bench]") {
  const auto changed = bench("hold: {t: {regress: 5%}}", sides("t: 100 ms", "t: 900 MB"));
  CHECK(changed.verdict == Verdict::untrusted);
  CHECK(changed.summary == "t has MB in head, but ms in the base");
  const std::string ratio = "hold: {r: {ratio: [a, b], min: 3}}";
  CHECK(bench(ratio, sides("", "a: 1 ms\nb: 0 ms")).summary == "r has no value: 'b' is zero");
  CHECK(finding(bench(ratio, sides("", "a: 100 ms\na: 1 ms\nb: 10 ms")), "label-repeated") != nullptr);
  CHECK(finding(bench(ratio, sides("", "a: 100 ms\nb: 10 ms")), "label-repeated") == nullptr);
}
