// The pilot, identical programs, and the error rates that hold through all stages.
#include "support/catch.hpp"
#include "support/noise.hpp"
#include "support/suite.hpp"

using namespace holdfast;
using report::Verdict;
using testing::Measured;
using testing::Setting;
using testing::SuiteMachine;

namespace {

using testing::go_test;

/// How many of `tries` checks end so, when each run takes the trace's next timing and head's are `factor`
/// times it.
int count_of(Verdict verdict, const std::vector<double>& trace, double factor, int benchmarks, int tries) {
  Random random(3);
  int count = 0;
  for (int seed = 1; seed <= tries; ++seed) {
    SuiteMachine machine;
    machine.noise = 0;
    machine.context.seed = static_cast<std::uint64_t>(seed);
    std::size_t at = random.below(trace.size());
    for (int index = 0; index < benchmarks; ++index) {
      machine.add(fmt::format("Benchmark{}", index), [&](const Setting& run) {
        return Measured{.time = 100 * trace[at++ % trace.size()] / trace[0] * (run.base ? 1 : factor)};
      });
    }
    count += machine.check("max_runs: 60\nbudget: 1h", go_test).verdict == verdict ? 1 : 0;
  }
  return count;
}

/// The worst cases lie just to either side of the threshold.
void require_error_rates(std::string_view name, const std::vector<double>& trace, int tries) {
  const int held = count_of(Verdict::held, trace, 1.0501, 1, tries);
  const int broken = count_of(Verdict::broken, trace, 1.0499, 3, tries);
  fmt::print("{}: false held {} of {}, false broken {} of {}\n", name, held, tries, broken, tries);
  CHECK(held <= tries / 100);
  CHECK(broken <= tries / 100);
}

}  // namespace

TEST_CASE("a set-up that swamps short runs hides no slower loop", "[bench]") {
  for (const double factor : {1.0, 1.3}) {
    SuiteMachine machine;
    machine.add("BM_a", [=](const Setting& run) {
      return Measured{.time = 100 * ((run.base ? 1 : factor) + 0.06 / run.seconds)};
    });
    CHECK(machine.check().verdict == (factor == 1 ? Verdict::held : Verdict::broken));
    CHECK(machine.runs["BM_a"].back().seconds > 0.1);
  }
}

TEST_CASE("nor does one that only the base has", "[bench]") {
  for (const double factor : {1.0, 1.3}) {
    SuiteMachine machine;
    machine.add("BM_a", [=](const Setting& run) {
      return Measured{.time = 100 * (run.base ? 1 + 0.02 / run.seconds : factor)};
    });
    CHECK(machine.check().verdict == (factor == 1 ? Verdict::held : Verdict::broken));
  }
}

TEST_CASE("a slow path that only long runs meet is measured by long runs", "[bench]") {
  for (const bool in_base_too : {true, false}) {
    SuiteMachine machine;
    machine.add("BM_a", [=](const Setting& run) {
      return Measured{.time = run.seconds > 0.4 && (in_base_too || !run.base) ? 500.0 : 100.0};
    });
    CHECK(machine.check().verdict == (in_base_too ? Verdict::held : Verdict::broken));
  }
}

TEST_CASE("only the first long run of a Google Benchmark is given its count, and only if it takes one",
          "[bench]") {
  const bool takes_count = GENERATE(true, false);
  for (const bool in_base_too : {true, false}) {
    SuiteMachine machine;
    machine.takes_count = takes_count;
    machine.add("BM_a", [=](const Setting& run) {
      return Measured{.time = run.seconds > 0.4 && (in_base_too || !run.base) ? 500.0 : 100.0};
    });
    CHECK(machine.check().verdict == (in_base_too ? Verdict::held : Verdict::broken));
    const auto is_counted = [](const process::Command& command) {
      return command.argv.back().ends_with('x');
    };
    CHECK(std::ranges::count_if(machine.commands, is_counted) == (takes_count ? 1 : 0));
  }
}

TEST_CASE("long pairs of a Go benchmark have one count, unless a limit needs its own runs", "[bench]") {
  for (const bool has_limit : {false, true}) {
    SuiteMachine machine;
    machine.add("BenchmarkA", [](const Setting& run) {
      return Measured{.time = run.seconds > 0.1 ? 500.0 : 100.0, .cpus = 2};
    });
    const auto keys = fmt::format("hold: {{'*': {{regress: 5%{}}}}}", has_limit ? ", max: 1 ms" : "");
    CHECK(machine.check(keys, go_test).verdict == Verdict::held);
    CHECK(machine.runs["BenchmarkA"].back().seconds > 0.1);
    CHECK(contains(join(machine.commands.back().argv, " "), "-test.benchtime=") != has_limit);
  }
}

TEST_CASE("one disturbed long run does not lengthen the others", "[bench]") {
  SuiteMachine machine;
  int long_runs = 0;
  machine.add("BM_a", [&](const Setting& run) {
    return Measured{.time = run.seconds > 0.4 && ++long_runs == 1 ? 300.0 : 100.0};
  });
  CHECK(machine.check().verdict == Verdict::held);
  CHECK(long_runs == 2);
}

TEST_CASE("short runs that missed the long ones by chance are not lengthened", "[bench]") {
  for (const bool by_chance : {true, false}) {
    SuiteMachine machine;
    int short_runs = 0;
    machine.add("BM_a", [&](const Setting& run) {
      return Measured{.time = run.seconds > 0.4 || (by_chance && ++short_runs > 8) ? 100.0 : 140.0};
    });
    CHECK(machine.check().verdict == Verdict::held);
    CHECK((machine.runs["BM_a"].back().seconds < 0.02) == by_chance);
    const auto is_long = [](const Setting& run) { return run.seconds > 0.4; };
    CHECK((std::ranges::count_if(machine.runs["BM_a"], is_long) == 1) == by_chance);
  }
}

TEST_CASE("nor are longer ones, of which the first missed them by chance", "[bench]") {
  const double factor = GENERATE(1.0, 1.1);
  for (const bool by_chance : {true, false}) {
    SuiteMachine machine;
    int longer_runs = 0;
    machine.add("BM_a", [&](const Setting& run) {
      const bool agrees = run.seconds > 0.1 || (run.seconds > 0.02 && by_chance && ++longer_runs > 2);
      return Measured{.time = (agrees ? 100.0 : 140.0) * (run.base ? 1 : factor)};
    });
    CHECK(machine.check().verdict == (factor == 1 ? Verdict::held : Verdict::broken));
    // A slowdown is confirmed by longer runs in any case.
    if (factor == 1) CHECK((machine.runs["BM_a"].back().seconds < 0.1) == by_chance);
  }
}

TEST_CASE("where a start is slow and serves the whole suite, its whole run is one of the pilot's",
          "[bench]") {
  for (const double factor : {1.0, 1.1}) {
    SuiteMachine machine;
    machine.startup = Seconds(0.1);
    machine.add("BM_a");
    machine.add("BM_b", testing::slower_by(factor));
    CHECK(machine.check().verdict == (factor == 1 ? Verdict::held : Verdict::broken));
    CHECK(std::ranges::count_if(machine.runs["BM_a"], [](const Setting& run) { return !run.pinned; }) == 6);
  }
}

TEST_CASE("a program that is identical on both sides runs once, unless all is to be measured", "[bench]") {
  const auto check = [](const std::string& keys, std::size_t runs) {
    SuiteMachine machine;
    machine.sides.identical = {"suite", ""};
    machine.add("BM_a", testing::slower_by(1.3));
    auto result = machine.check(keys);
    CHECK((runs == 0 || machine.runs["BM_a"].size() == runs));
    return result;
  };
  CHECK(check("", 2).result == "IDENTICAL");
  CHECK(testing::number(check("", 2), "BM_a").measured == false);
  CHECK(check("harness: none", 4).result == "IDENTICAL");
  CHECK(check("measure: all", 0).result == "REGRESSED");
  CHECK(check("scheduled: true", 0).result == "REGRESSED");
  CHECK(check("hold: {BM_b: {regress: 5%}}", 2).verdict == Verdict::untrusted);
  for (const std::string whole : {"", "harness: none\n"}) {
    CHECK(check(whole + "hold: {BM_a: {regress: 50%, max: 110 ns}}", 0).result == "BEYOND-LIMIT");
    CHECK(check(whole + "hold: {BM_a: {regress: 50%, max: 140 ns}}", 0).result == "HELD");
  }
}

TEST_CASE("a renamed benchmark of a suite meets its former self", "[bench]") {
  for (const double factor : {1.0, 1.3}) {
    SuiteMachine machine;
    machine.add("BM_a");
    machine.add("BM_old");
    machine.add("BM_new", testing::slower_by(factor));
    machine.only_in_head = {"BM_new"};
    machine.only_in_base = {"BM_old"};
    const auto result = machine.check();
    CHECK(result.verdict == (factor == 1 ? Verdict::held : Verdict::broken));
    CHECK((testing::finding(result, "number-renamed") && !testing::finding(result, "run-whole")));
  }
}

TEST_CASE("too few pairs to break do not pass a benchmark that took twice as long in each", "[bench]") {
  for (const double factor : {1.0, 2.0}) {
    SuiteMachine machine;
    for (int index = 0; index < 20; ++index)
      machine.add(fmt::format("BM_{}", index), testing::slower_by(index == 0 ? factor : 1));
    CHECK((machine.check("max_runs: 17").verdict >= Verdict::untrusted) == (factor == 2));
  }
}

TEST_CASE("a close call gets the whole budget only while it could change the verdict", "[bench]") {
  for (const double factor : {1.0, 1.3}) {
    SuiteMachine machine;
    int runs = 0;
    machine.add("BM_a", testing::slower_by(factor));
    machine.add("BM_close", [&](const Setting& run) {
      return Measured{.time = run.base ? 100.0 : ++runs % 2 == 0 ? 102.0 : 108.0};
    });
    const auto result = machine.check("max_runs: 300");
    CHECK(result.verdict == (factor == 1 ? Verdict::inconclusive : Verdict::broken));
    const auto& close = testing::number(result, "BM_close");
    CHECK(close.verdict == Verdict::inconclusive);
    CHECK((close.comparison->pairs < 40) == (factor > 1));
  }
}

TEST_CASE("a close call is taken up again if the safeguards overrule the slowdown beside it", "[bench]") {
  SuiteMachine machine;
  int runs = 0;
  machine.add("BM_only_when_shared",
              [](const Setting& run) { return Measured{.time = !run.base && run.pinned ? 130.0 : 100.0}; });
  machine.add("BM_close", [&](const Setting& run) {
    return Measured{.time = run.base ? 100.0 : ++runs < 40 && runs % 2 == 0 ? 104.0 : 107.0};
  });
  const auto result = machine.check();
  CHECK(testing::number(result, "BM_only_when_shared").verdict == Verdict::held);
  CHECK(testing::number(result, "BM_close").verdict == Verdict::broken);
}

TEST_CASE("a red check goes on with a number that may be worse by twice its threshold", "[bench]") {
  const auto pairs_of = [](std::vector<double> times, Verdict verdict) {
    SuiteMachine machine;
    std::size_t runs = 0;
    machine.add("BM_a", testing::slower_by(1.3));
    machine.add("BM_noisy", [&](const Setting& run) {
      return Measured{.time = run.base ? 100.0 : times[++runs % times.size()]};
    });
    const auto result = machine.check("max_runs: 300");
    CHECK(testing::number(result, "BM_noisy").verdict == verdict);
    return testing::number(result, "BM_noisy").comparison->pairs;
  };
  CHECK(pairs_of({104, 111, 111, 111}, Verdict::broken) > 36);
  const int left = pairs_of({99, 111}, Verdict::inconclusive);
  CHECK(left >= 100);
  CHECK(left < 150);
}

TEST_CASE("one dear and noisy benchmark is left undecided, unless that could change the exit code",
          "[bench]") {
  const auto check = [](double factor, const std::string& keys, double factor_alone = 1, int others = 33) {
    SuiteMachine machine;
    machine.context.choices.lets_inconclusive_pass = true;
    Random random(6);
    for (int index = 0; index < others; ++index) machine.add(fmt::format("BM_{}", index));
    // A slow path that only long runs meet makes it dear.
    machine.add("BM_dear", [&](const Setting& run) {
      if (run.seconds < 0.4) return Measured{.time = 20};
      if (run.base) return Measured{};
      return Measured{
          .time = 100 * (run.pinned ? factor + 0.12 * (random.uniform() - 0.5) : factor * factor_alone)};
    });
    return machine.check("budget: 1h\n" + keys);
  };
  const auto left = check(1.04, "");
  CHECK(left.verdict == Verdict::inconclusive);
  CHECK(testing::number(left, "BM_dear").comparison->pairs < 60);
  CHECK(contains(testing::finding(left, "comparison-undecided")->next, "--strict"));
  CHECK(check(1.04, "", 1, 32).verdict == Verdict::held);
  CHECK(check(1.04, "strict: true").verdict == Verdict::held);
  const auto bounded = check(1.04, "hold: {'*': {regress: 5%, rule_out: 6%}}");
  CHECK(testing::number(bounded, "BM_dear").comparison->high.value() < 0.06);
  CHECK(check(1.07, "").verdict == Verdict::broken);
  CHECK(check(1.04, "", 1.2).verdict == Verdict::broken);
}

TEST_CASE("one run in three at ten times the time is not held", "[bench]") {
  for (const bool in_base_too : {true, false}) {
    SuiteMachine machine;
    Random random(5);
    machine.add("BM_a", [&](const Setting& run) {
      return Measured{.time = random.below(3) == 0 && (in_base_too || !run.base) ? 1000.0 : 100.0};
    });
    CHECK((machine.check("budget: 1h").verdict == Verdict::broken) == !in_base_too);
  }
}

TEST_CASE("the error rates hold through every stage", "[bench]") {
  Random random(8);
  std::vector<double> trace(4000);
  for (double& timing : trace)
    timing = (1 - 0.04 * std::log(1 - random.uniform())) * (random.uniform() < 0.02 ? 2 : 1);
  require_error_rates("synthetic", trace, 100);
}

TEST_CASE("also on recorded noise", "[.corpus]") {
  for (const char* name : {"ambient", "bursty"})
    require_error_rates(name, testing::recorded_noise(name), 600);
}
