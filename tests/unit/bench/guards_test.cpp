// What sharing a CPU, short runs and code layout could hide or invent. Each has a green and a red case.
#include <set>

#include "support/catch.hpp"
#include "support/suite.hpp"

using namespace holdfast;
using report::Pairing;
using report::Verdict;
using testing::Measured;
using testing::Setting;

namespace {

using testing::go_test;

report::CheckResult judged_alone(const testing::Model& model, const std::string& keys = "") {
  testing::SuiteMachine machine;
  machine.add("BM_a", model);
  return machine.check(keys);
}

std::pair<Verdict, Pairing> outcome_of(const testing::Model& model) {
  const auto result = judged_alone(model);
  return {result.verdict, testing::number(result, "BM_a").pairing.value()};
}

}  // namespace

TEST_CASE("a benchmark that only computes goes together, but its times come from runs alone", "[bench]") {
  CHECK(outcome_of(testing::slower_by(1)) == std::pair(Verdict::held, Pairing::together));
  CHECK(outcome_of(testing::slower_by(1.1)) == std::pair(Verdict::broken, Pairing::together));
  const auto result = judged_alone(testing::slower_by(1.1));
  const auto& number = testing::number(result, "BM_a");
  CHECK(number.max < 112);
  CHECK(number.comparison->base_samples.size() == number.samples.size());
  CHECK(number.comparison->pairs > std::ssize(number.samples));
  CHECK(number.comparison->change == Approx(0.1).margin(0.01));
}

TEST_CASE("waiting is not hidden by CPU time", "[bench]") {
  const auto sleeps = [](bool in_base_too) {
    return [=](const Setting& run) {
      return run.base && !in_base_too ? Measured{} : Measured{.time = 110, .waiting = 1.0 / 11};
    };
  };
  CHECK(outcome_of(sleeps(false)) == std::pair(Verdict::broken, Pairing::in_turn));
  CHECK(outcome_of(sleeps(true)) == std::pair(Verdict::held, Pairing::in_turn));

  const auto forced = judged_alone(sleeps(false), "pairing: together");
  CHECK(forced.verdict == Verdict::held);
  CHECK(testing::finding(forced, "waits-unseen"));
  CHECK(judged_alone(testing::slower_by(1.1), "pairing: together").verdict == Verdict::broken);
  CHECK_FALSE(testing::finding(judged_alone(testing::slower_by(1), "pairing: together"), "waits-unseen"));
}

TEST_CASE("a wide threshold does not let CPU time stand for a benchmark that mostly waits", "[bench]") {
  const auto judged = [](const Measured& in_head) {
    const auto result = judged_alone([&](const Setting& run) { return run.base ? Measured{} : in_head; },
                                     "hold: {'*': {regress: 400%}}");
    return std::pair(result.verdict, testing::number(result, "BM_a").pairing.value());
  };
  CHECK(judged({.time = 3000, .waiting = 0.7}) == std::pair(Verdict::broken, Pairing::in_turn));
  CHECK(judged({.time = 300, .waiting = 0.7}) == std::pair(Verdict::held, Pairing::in_turn));
  CHECK(judged({.time = 3000}) == std::pair(Verdict::broken, Pairing::together));
}

TEST_CASE("waiting for a busy CPU is not taken for the benchmark's own waiting, nor the reverse", "[bench]") {
  Random random(4);
  const auto crowded = [&](const Measured& in_head) {
    return [&random, in_head](const Setting& run) {
      Measured measured = run.base ? Measured{} : in_head;
      measured.queued = 0.2 + 0.4 * random.uniform();
      return measured;
    };
  };
  CHECK(outcome_of(crowded({})) == std::pair(Verdict::held, Pairing::together));
  CHECK(outcome_of(crowded({.time = 110})) == std::pair(Verdict::broken, Pairing::together));
  CHECK(outcome_of(crowded({.time = 150, .waiting = 1.0 / 3})) ==
        std::pair(Verdict::broken, Pairing::in_turn));
}

TEST_CASE("lost parallelism is not hidden by one CPU", "[bench]") {
  // A neighbour that takes the second CPU leaves no sign of the threads in the process's CPU time.
  const double cpus_seen = GENERATE(2.0, 1.0);
  const auto threaded = [=](bool in_head_too) {
    return [=](const Setting& run) {
      return (run.base || in_head_too) && !run.pinned ? Measured{.time = 80, .cpus = cpus_seen} : Measured{};
    };
  };
  CHECK(outcome_of(threaded(false)) == std::pair(Verdict::broken, Pairing::in_turn));
  CHECK(outcome_of(threaded(true)).first == Verdict::held);
}

TEST_CASE("nor when the command is run whole", "[bench]") {
  const std::string pairing = GENERATE("auto", "in-turn");
  for (const bool in_head_too : {true, false}) {
    const auto model = [=](const Setting& run) {
      return (run.base || in_head_too) && !run.pinned ? Measured{.time = 87, .cpus = 1.13} : Measured{};
    };
    CHECK(judged_alone(model, "harness: none\npairing: " + pairing).verdict ==
          (in_head_too ? Verdict::held : Verdict::broken));
  }
}

TEST_CASE("a time that the benchmark sets itself is never judged by CPU time", "[bench]") {
  testing::SuiteMachine machine;
  machine.add("BM_a/manual_time");
  machine.add("BM_a/threads:1");
  const auto result = machine.check();
  CHECK(testing::number(result, "BM_a/manual_time").pairing == Pairing::in_turn);
  CHECK(testing::number(result, "BM_a/threads:1").pairing == Pairing::together);
}

TEST_CASE("a collector's own thread is left its CPU", "[bench]") {
  for (const double factor : {1.0, 1.15}) {
    testing::SuiteMachine machine;
    machine.add("BenchmarkA", [=](const Setting& run) {
      return Measured{.time = (run.base ? 100 : 100 * factor) * (run.pinned && !run.base ? 1.3 : 1),
                      .cpus = 1.3};
    });
    CHECK(machine.check("", go_test).verdict == (factor == 1 ? Verdict::held : Verdict::broken));
    for (const auto& run : machine.runs["BenchmarkA"]) CHECK_FALSE(run.pinned);
  }
}

TEST_CASE("a shared cache neither hides a slowdown nor invents one", "[bench]") {
  const double penalty = GENERATE(1.2, 3.0);
  const auto evicts_the_base = [=](const Setting& run) {
    return Measured{.time = run.base && !run.together ? 100 : 100 * penalty};
  };
  const auto fits_only_alone = [=](const Setting& run) {
    return Measured{.time = !run.base && run.together ? 100 * penalty : 100};
  };
  CHECK(outcome_of(evicts_the_base) == std::pair(Verdict::broken, Pairing::in_turn));
  CHECK(outcome_of(fits_only_alone) == std::pair(Verdict::held, Pairing::in_turn));
}

TEST_CASE("a benchmark that cannot run twice at once is judged in turn", "[bench]") {
  const auto clash =
      GENERATE(Measured{.crashes = true}, Measured{.row = "ERROR OCCURRED: 'port in use'"},
               Measured{.row = "SKIPPED: 'locked'"}, Measured{.time = 900}, Measured{.time = 2});
  for (const double factor : {1.0, 1.1}) {
    const auto model = [=](const Setting& run) {
      return run.together && !run.base ? clash : testing::slower_by(factor)(run);
    };
    CHECK(outcome_of(model) == std::pair(factor == 1 ? Verdict::held : Verdict::broken, Pairing::in_turn));
  }
}

TEST_CASE("a failure in company is named, and one alone is not excused", "[bench]") {
  CHECK(testing::finding(judged_alone([](const Setting& run) { return Measured{.crashes = run.together}; }),
                         "pair-discarded"));
  int starts = 0;
  CHECK(judged_alone([&](const Setting&) { return Measured{.crashes = ++starts == 11}; }, "harness: none")
            .verdict == Verdict::untrusted);
  int calls = 0;
  const auto result = judged_alone([&](const Setting&) { return Measured{.crashes = ++calls > 8}; });
  CHECK(result.verdict == Verdict::untrusted);
}

TEST_CASE("what a short run pays once is no slowdown", "[bench]") {
  const auto warms_up = [](double factor) {
    return [=](const Setting& run) {
      return Measured{.time = run.base ? 100 : 100 * (factor + 0.002 / run.seconds)};
    };
  };
  CHECK(outcome_of(warms_up(1)).first == Verdict::held);
  CHECK(outcome_of(warms_up(1.1)).first == Verdict::broken);
}

TEST_CASE("a spell of noise among the pairs alone starts no stage of them", "[bench]") {
  for (const int spell : {6, 1000}) {
    int runs_alone = 0;
    const auto model = [&](const Setting& run) {
      const bool is_control = !run.base && !run.pinned;
      return Measured{.time = is_control && ++runs_alone <= spell + 1 ? 112.0 : 100.0};
    };
    CHECK(outcome_of(model) == (spell == 6 ? std::pair(Verdict::held, Pairing::together)
                                           : std::pair(Verdict::broken, Pairing::in_turn)));
  }
}

TEST_CASE("noise that falls on the sides in turn does not keep the pairs alone going", "[bench]") {
  for (const double factor : {1.0, 1.25}) {
    std::array<int, 2> runs_alone{};
    const auto model = [&](const Setting& run) {
      if (run.pinned) return Measured{};
      const bool is_held_up = runs_alone.at(run.base ? 1 : 0)++ % 2 == (run.base ? 0 : 1);
      return Measured{.time = (is_held_up ? 115 : 100) * (run.base ? 1 : factor)};
    };
    CHECK(outcome_of(model) == (factor == 1 ? std::pair(Verdict::held, Pairing::together)
                                            : std::pair(Verdict::broken, Pairing::in_turn)));
    CHECK((runs_alone[0] < 7) == (factor == 1));
  }
}

TEST_CASE("a far slower run alone is pursued if it waited, or took over twice the time", "[bench]") {
  int runs_alone = 0;
  const auto judged = [&](const Measured& slower, int period) {
    testing::SuiteMachine machine;
    machine.rival = {"rival"};
    runs_alone = 0;
    machine.add("BM_a", [&](const Setting& run) {
      return !run.base && !run.pinned && !run.whole && ++runs_alone % period == 2 ? slower : Measured{};
    });
    return machine.check().verdict;
  };
  CHECK(judged({.time = 160}, 1000) == Verdict::held);
  CHECK(runs_alone == 3);
  CHECK(judged({.time = 160, .waiting = 0.375}, 3) == Verdict::broken);
  CHECK(judged({.time = 300}, 3) == Verdict::broken);
}

TEST_CASE("two runs that waited by chance do not choose the dearer pairing", "[bench]") {
  const double factor = GENERATE(1.0, 1.2);
  for (const bool by_chance : {true, false}) {
    int runs_alone = 0;
    const auto model = [&](const Setting& run) {
      const bool waits =
          !run.base && !run.pinned && !run.whole && ++runs_alone % 3 != 0 && (!by_chance || runs_alone < 3);
      return Measured{.time = (waits ? 103 : 100) * (run.base ? 1 : factor), .waiting = waits ? 0.03 : 0};
    };
    CHECK(outcome_of(model) == std::pair(factor == 1 ? Verdict::held : Verdict::broken,
                                         by_chance ? Pairing::together : Pairing::in_turn));
  }
}

TEST_CASE("a benchmark that sharing a CPU distorts gets its own, and the machine only if that does too",
          "[bench]") {
  const bool needs_machine = GENERATE(false, true);
  for (const double factor : {1.0, 1.1}) {
    testing::SuiteMachine machine;
    machine.add("BM_a", [=](const Setting& run) {
      return Measured{.time = (needs_machine ? run.pinned : run.together) ? 200
                              : run.base                                  ? 100
                                                                          : 100 * factor};
    });
    CHECK(machine.check().verdict == (factor == 1 ? Verdict::held : Verdict::broken));
    const auto is_pinned = [](const Setting& run) { return run.pinned && !run.together; };
    CHECK((std::ranges::count_if(machine.runs["BM_a"], is_pinned) >= 18) == !needs_machine);
  }
}

TEST_CASE("a neighbour's slow spell is not put down to sharing a CPU", "[bench]") {
  const double factor = GENERATE(1.0, 1.1);
  for (const bool is_spell : {true, false}) {
    bool has_shared = false;
    const auto model = [&](const Setting& run) {
      has_shared |= run.together;
      return Measured{.time = ((is_spell ? has_shared : run.together) ? 170 : 100) * (run.base ? 1 : factor)};
    };
    CHECK(outcome_of(model) == std::pair(factor == 1 ? Verdict::held : Verdict::broken,
                                         is_spell ? Pairing::together : Pairing::in_turn));
  }
}

TEST_CASE("one good run alone does not outweigh the rest, nor one bad run confirm a slowdown", "[bench]") {
  int runs_alone = 0;
  CHECK(outcome_of([&](const Setting& run) {
          return Measured{.time = run.base || run.pinned || ++runs_alone == 3 ? 100.0 : 115.0};
        }) == std::pair(Verdict::broken, Pairing::in_turn));
  runs_alone = 0;
  CHECK(outcome_of([&](const Setting& run) {
          const bool is_lucky = run.base && !run.pinned && ++runs_alone == 3;
          return Measured{.time = is_lucky ? 90.0 : run.together && !run.base ? 120.0 : 100.0};
        }) == std::pair(Verdict::held, Pairing::in_turn));
}

TEST_CASE("a level that changes late, on both sides, is not put down to sharing a CPU", "[bench]") {
  for (const double factor : {1.04, 1.06}) {
    testing::SuiteMachine machine;
    machine.noise = 0.02;
    int runs_together = 0;
    machine.add("BM_a", [&](const Setting& run) {
      const double level = run.together && ++runs_together > 16 ? 30 : 100;
      return Measured{.time = level * (run.base ? 1 : factor)};
    });
    const auto result = machine.check();
    CHECK(runs_together > 32);
    CHECK(result.verdict == (factor < 1.05 ? Verdict::held : Verdict::broken));
    CHECK(testing::number(result, "BM_a").pairing == Pairing::together);
  }
}

TEST_CASE("code that only moved is not blamed, and a slowdown is confirmed over layouts", "[bench]") {
  const double shift = GENERATE(1.05, 1.12, 1.6);
  for (const double factor : {1.0, 1.8}) {
    testing::SuiteMachine machine;
    machine.add("BenchmarkA", [=](const Setting& run) {
      const bool unlucky = (run.layout + (run.base ? 1 : 0)) % 4 == 0;
      return Measured{.time = (unlucky && (factor == 1 || run.layout > 0) ? 100 * shift : 100) *
                              (run.base ? 1 : factor)};
    });
    const auto result = machine.check("", go_test);
    CHECK(result.verdict == (factor == 1 ? Verdict::held : Verdict::broken));
    CHECK(testing::number(result, "BenchmarkA").comparison->layouts == 32);
  }
}

TEST_CASE("a lucky layout does not hide most of a slowdown", "[bench]") {
  for (const double factor : {1.0, 1.15}) {
    testing::SuiteMachine machine;
    machine.add("BenchmarkA", [=](const Setting& run) {
      return Measured{.time = run.base ? 100 : 100 * (run.layout == 0 ? 1.035 : factor)};
    });
    const auto result = machine.check("", go_test);
    CHECK(result.verdict == (factor == 1 ? Verdict::held : Verdict::broken));
    CHECK(testing::number(result, "BenchmarkA").comparison->layouts == 32);
  }
}

TEST_CASE("a close call in one layout is not fought out before the others are tried", "[bench]") {
  for (const double factor : {1.0, 1.15}) {
    testing::SuiteMachine machine;
    std::size_t runs_of_head = 0;
    machine.add("BenchmarkA", [&](const Setting& run) {
      if (run.base || run.layout > 0) return Measured{.time = run.base ? 100 : 100 * factor};
      return Measured{.time = std::array{107.0, 100.0, 107.0, 100.0, 104.0}.at(runs_of_head++ % 5)};
    });
    CHECK(machine.check("", go_test).verdict == (factor == 1 ? Verdict::held : Verdict::broken));
    CHECK(runs_of_head < 50);
  }
}

TEST_CASE("a layout that cancels a slowdown is found out once another benchmark is a suspect", "[bench]") {
  for (const double factor : {1.0, 1.1}) {
    testing::SuiteMachine machine;
    machine.add("BenchmarkA", [=](const Setting& run) {
      return Measured{.time = run.base || run.layout == 0 ? 100 : 100 * factor};
    });
    machine.add("BenchmarkB", [](const Setting& run) {
      return Measured{.time = run.base || run.layout > 0 ? 100.0 : 108.0};
    });
    const auto result = machine.check("", go_test);
    CHECK(testing::number(result, "BenchmarkA").verdict == (factor == 1 ? Verdict::held : Verdict::broken));
    CHECK(testing::number(result, "BenchmarkB").verdict == Verdict::held);
  }
}

TEST_CASE("a verdict does not rest on the luck of one sample of layouts", "[bench]") {
  for (const double factor : {1.0, 1.1}) {
    testing::SuiteMachine machine;
    std::set<int> layouts;
    machine.add("BenchmarkA", [&](const Setting& run) {
      layouts.insert(run.layout);
      if (run.layout == 0) return Measured{.time = run.base ? 100.0 : 110.0};
      const double luck = run.layout > 32 ? 1 : factor == 1 ? 1.07 : 0.94;
      return Measured{.time = (85 + run.layout * 7 % 32) * (run.base ? 1 : factor * luck)};
    });
    CHECK(machine.check("", go_test).verdict == (factor == 1 ? Verdict::held : Verdict::broken));
    CHECK(*layouts.rbegin() > 32);
  }
}

TEST_CASE("a noisy benchmark that is no suspect in other layouts has no more linked", "[bench]") {
  testing::SuiteMachine machine;
  machine.noise = 0.25;
  machine.add("BenchmarkA", [](const Setting& run) {
    return Measured{.time = run.base || run.layout > 0 ? 100.0 : 150.0};
  });
  CHECK(testing::number(machine.check("", go_test), "BenchmarkA").comparison->pairs > 128);
  CHECK(std::ranges::max(machine.runs["BenchmarkA"], {}, &Setting::layout).layout == 32);
}

TEST_CASE("a base whose one program is slow does not hide a slowdown", "[bench]") {
  for (const double factor : {1.0, 1.11}) {
    testing::SuiteMachine machine;
    machine.add("BenchmarkA", [=](const Setting& run) {
      return Measured{.time = !run.base ? 100 * factor : run.layout == 0 ? 120 : 100};
    });
    const auto result = machine.check("", go_test);
    CHECK(result.verdict == (factor == 1 ? Verdict::held : Verdict::broken));
    CHECK(testing::number(result, "BenchmarkA").comparison->change == Approx(factor - 1).margin(0.02));
  }
}

TEST_CASE("a speed-up too small to matter or too large for layout is not linked again", "[bench]") {
  testing::SuiteMachine machine;
  machine.add("BenchmarkA", testing::slower_by(GENERATE(0.98, 0.4)));
  const auto result = machine.check("", go_test);
  CHECK(result.verdict == Verdict::held);
  CHECK(testing::number(result, "BenchmarkA").comparison->layouts == 0);
}

TEST_CASE("a slowdown too large for layout is held by a wider threshold without other layouts", "[bench]") {
  for (const double factor : {3.0, 4.0}) {
    testing::SuiteMachine machine;
    machine.add("BenchmarkA", testing::slower_by(factor));
    const auto result = machine.check("accept: [{number: BenchmarkA, up_to: 250%, reason: r}]", go_test);
    CHECK(result.verdict == (factor == 3 ? Verdict::held : Verdict::broken));
  }
}

TEST_CASE("too few pairs in other layouts are no pass", "[bench]") {
  std::set<Verdict> verdicts;
  for (int budget = 250; budget <= 6000; budget += 250) {
    testing::SuiteMachine machine;
    machine.add("BenchmarkA", testing::slower_by(1.6));
    verdicts.insert(machine.check("budget: " + std::to_string(budget) + "ms", go_test).verdict);
  }
  CHECK(verdicts == std::set{Verdict::untrusted, Verdict::broken});
}

TEST_CASE("pairs that were set aside do not use up max_runs", "[bench]") {
  for (const double factor : {1.0, 1.1}) {
    testing::SuiteMachine machine;
    machine.add("BenchmarkA", [=](const Setting& run) {
      return Measured{.time = run.base ? 100 : 100 * (run.layout == 0 ? 1.2 : factor)};
    });
    CHECK(machine.check("max_runs: 24", go_test).verdict == (factor == 1 ? Verdict::held : Verdict::broken));
  }
}

TEST_CASE("a finding says when it rests on one layout", "[bench]") {
  for (const bool can_shuffle : {true, false}) {
    testing::SuiteMachine machine;
    machine.go_can_shuffle = can_shuffle;
    machine.add("BenchmarkA", testing::slower_by(1.1));
    const auto result = machine.check("", go_test);
    REQUIRE(result.verdict == Verdict::broken);
    CHECK(contains(testing::finding(result, "regression")->detail,
                   can_shuffle ? "over 32 code layouts" : "one code layout"));
  }
}
