#include "support/catch.hpp"
#include "support/suite.hpp"

using namespace holdfast;
using report::Verdict;
using testing::finding;
using testing::Measured;
using testing::Setting;
using testing::SuiteMachine;

namespace {

void add_plain(SuiteMachine& machine, int count) {
  for (int index = 0; index < count; ++index) machine.add(fmt::format("BM_plain/{}", index));
}

/// Head is `low` and `high` times the base by turns.
testing::Model wavering(double low, double high) {
  return [=, turn = 0](const Setting& run) mutable {
    return Measured{.time = run.base ? 100 : 100 * (++turn % 2 == 0 ? low : high)};
  };
}

std::set<std::string> regressed(const report::CheckResult& result) {
  std::set<std::string> names;
  for (const auto& each : result.findings) {
    if (each.rule == "regression") names.insert(each.subject);
  }
  return names;
}

}  // namespace

TEST_CASE("the budget goes to the benchmarks in doubt, and the worst heads the report", "[bench]") {
  SuiteMachine machine;
  add_plain(machine, 40);
  machine.add("BM_bad", testing::slower_by(1.1));
  machine.add("BM_worse(1+1)", testing::slower_by(1.3));
  machine.add("BM_close", wavering(1.02, 1.08));
  const auto result = machine.check("max_runs: 100");
  CHECK(result.summary == "2 slower, 40 unchanged, 1 undecided");
  CHECK(regressed(result) == std::set<std::string>{"BM_bad", "BM_worse(1+1)"});
  CHECK(result.findings.front().subject == "BM_worse(1+1)");
  // A whole run of each side, a pilot of three pairs and one long run, and then 10 or 20 pairs.
  CHECK(machine.runs["BM_plain/7"].size() == 29);
  CHECK(machine.runs["BM_close"].size() == 49);
}

TEST_CASE("noisy suites of identical code stay green, and a slowdown among them is named", "[bench]") {
  for (std::uint64_t seed = 1; seed <= 4; ++seed) {
    SuiteMachine machine;
    machine.noise = 0.05;
    machine.context.seed = seed;
    add_plain(machine, 20);
    machine.add("BM_a", testing::slower_by(seed % 2 == 0 ? 1 : 1.12));
    const auto result = machine.check();
    CHECK(result.verdict == (seed % 2 == 0 ? Verdict::held : Verdict::broken));
    CHECK(regressed(result).size() == seed % 2);
  }
}

TEST_CASE("the user's filter and time are kept, and a limit is judged on full runs alone", "[bench]") {
  SuiteMachine own;
  own.add("BM_a");
  own.add("BM_left_out", testing::slower_by(2));
  CHECK(own.check("", {"suite", "--benchmark_filter=_a", "--benchmark_min_time=0.3"}).verdict ==
        Verdict::held);
  CHECK_FALSE(own.runs.contains("BM_left_out"));
  for (const auto& run : own.runs["BM_a"]) CHECK(run.seconds == 0.3);

  for (const auto* limit : {"105 ns", "40 ns"}) {
    SuiteMachine machine;
    machine.add("BM_a",
                [](const Setting& run) { return Measured{.time = run.seconds < 0.5 ? 150.0 : 100.0}; });
    machine.add("BM_b");
    const auto result =
        machine.check(fmt::format("hold: {{'*': {{regress: 5%}}, BM_a: {{max: {}}}}}", limit));
    CHECK(result.verdict == (limit[0] == '1' ? Verdict::held : Verdict::broken));
    for (const auto& run : machine.runs["BM_a"]) CHECK_FALSE(run.pinned);
  }
}

TEST_CASE("a benchmark that no rule names is not scheduled, and a rule that names none is no pass",
          "[bench]") {
  SuiteMachine machine;
  machine.add("BM_a");
  machine.add("BM_b", testing::slower_by(2));
  CHECK(machine.check("hold: {BM_a: {regress: 5%}}").verdict == Verdict::held);
  CHECK(machine.runs["BM_b"].size() == 2);
  CHECK(machine.check("hold: {'BM_b:cpu': {regress: 5%}}").verdict == Verdict::broken);
  CHECK(finding(machine.check("hold: {BM_c: {regress: 5%}}"), "no-such-number"));
}

TEST_CASE("benchmarks share a process where starting one is dear", "[bench]") {
  SuiteMachine machine;
  machine.startup = Seconds(0.5);
  add_plain(machine, 30);
  machine.add("BM_a", testing::slower_by(1.1));
  CHECK(regressed(machine.check()) == std::set<std::string>{"BM_a"});
  CHECK(machine.commands.size() < 120);
}

TEST_CASE("a suite that does not work apart is run whole, with a note", "[bench]") {
  const auto apart =
      GENERATE(Measured{.crashes = true}, Measured{.row = "SKIPPED: 'no data'"}, Measured{.time = 1});
  for (const double factor : {1.0, 1.2}) {
    SuiteMachine machine;
    machine.add("BM_fill");
    machine.add("BM_read",
                [=](const Setting& run) { return run.whole ? testing::slower_by(factor)(run) : apart; });
    const auto result = machine.check();
    CHECK(result.verdict == (factor == 1 ? Verdict::held : Verdict::broken));
    REQUIRE(finding(result, "run-whole"));
    CHECK(contains(finding(result, "run-whole")->message, "BM_read"));
  }
}

TEST_CASE("harness none, and rules on the whole command, run it as it is", "[bench]") {
  for (const auto* keys : {"harness: none", "hold: {'*': {regress: 5%}, process.wall: {max: 9 s}}"}) {
    SuiteMachine machine;
    machine.add("BM_a", testing::slower_by(1.2));
    const auto result = machine.check(keys);
    CHECK(result.verdict == Verdict::broken);
    CHECK((finding(result, "run-whole") == nullptr) == contains(keys, "none"));
    for (const auto& command : machine.commands) CHECK(command.argv.size() == 1);
    for (const auto& run : machine.runs["BM_a"]) CHECK_FALSE(run.together);
  }
}

TEST_CASE("a template teaches a harness", "[bench]") {
  for (const double factor : {1.0, 1.1}) {
    SuiteMachine machine;
    machine.add("BM_a");
    machine.add("BM_b[1]", testing::slower_by(factor));
    const auto result = machine.check(
        "harness: {list: --benchmark_list_tests, select: '--benchmark_filter={pattern}', time: "
        "'--benchmark_min_time={seconds}'}");
    CHECK(regressed(result).count("BM_b[1]") == (factor == 1 ? 0 : 1));
    CHECK(machine.runs["BM_a"].back().seconds == 0.02);
    CHECK_FALSE(machine.runs["BM_a"].back().whole);
  }
  CHECK_THROWS(SuiteMachine().check("harness: {list: -l, select: -f}"));
}

TEST_CASE("a benchmark that the base skipped or failed is not new", "[bench]") {
  const std::string keys = GENERATE("", "harness: none");
  for (const auto* row : {"SKIPPED: 'no data'", "ERROR OCCURRED: 'no data'", ""}) {
    SuiteMachine machine;
    machine.add("BM_a");
    machine.add("BM_b", [=](const Setting& run) { return Measured{.row = run.base ? row : ""}; });
    const bool is_new = *row == '\0';
    if (is_new) machine.only_in_head = {"BM_b"};
    const auto result = machine.check(keys);
    CHECK(result.verdict == (is_new ? Verdict::held : Verdict::inconclusive));
    CHECK(finding(result, is_new ? "number-added" : "base-unmeasured"));
    CHECK(testing::number(result, "BM_a").verdict == Verdict::held);
  }
}

TEST_CASE("rule_out fails a doubt only if it may hide that much", "[bench]") {
  const auto verdict = [](double high, const std::string& rule) {
    SuiteMachine machine;
    machine.add("BM_a", wavering(1, high));
    return machine.check(fmt::format("max_runs: 40\nhold: {{'*': {{regress: 5%{}}}}}", rule)).verdict;
  };
  CHECK(verdict(1.1, ", rule_out: 20%") == Verdict::inconclusive);
  CHECK(verdict(1.4, ", rule_out: 20%") == Verdict::untrusted);
  CHECK(verdict(1.1, "") == Verdict::inconclusive);
  CHECK(verdict(1.4, "") == Verdict::untrusted);
  CHECK(verdict(1.4, ", rule_out: 50%") == Verdict::inconclusive);
  CHECK(verdict(1.4, ", rule_out: off") == Verdict::inconclusive);
  CHECK_THROWS(verdict(1, ", rule_out: 2%"));
}

TEST_CASE("a budget that cannot do is refused before it is spent, with one that can", "[bench]") {
  const std::string harness = GENERATE("", "harness: none\n");
  const auto attempt = [&](const std::string& budget) {
    SuiteMachine machine;
    add_plain(machine, harness.empty() ? 100 : 2);
    auto result = machine.check(harness + "budget: " + budget);
    return std::pair(result, machine.now());
  };
  const auto [refused, spent] = attempt("10s");
  REQUIRE(finding(refused, "budget-too-small"));
  CHECK(spent < Seconds(5));
  CHECK(attempt(refused.next.substr(refused.next.rfind(' ') + 1)).first.verdict == Verdict::held);
}

TEST_CASE("enough `runs` of a whole command are made whatever the budget", "[bench]") {
  for (const double factor : {1.0, 1.2}) {
    SuiteMachine machine;
    machine.add("BM_a", testing::slower_by(factor));
    CHECK(machine.check("harness: none\nruns: 15\nbudget: 1s").verdict ==
          (factor == 1 ? Verdict::held : Verdict::broken));
  }
}

TEST_CASE("fail-fast ends at the first regression, and changes nothing without one", "[bench]") {
  for (const double factor : {1.0, 1.3}) {
    SuiteMachine machine;
    machine.context.choices.fail_fast = true;
    machine.add("BM_a", testing::slower_by(factor));
    machine.add("BM_close", wavering(1.02, 1.08));
    const auto result = machine.check("max_runs: 200");
    CHECK(result.verdict == (factor == 1 ? Verdict::inconclusive : Verdict::broken));
    CHECK((machine.runs["BM_close"].size() < 200) == (factor > 1));
    CHECK((finding(result, "ended-early") != nullptr) == (factor > 1));
  }
}

TEST_CASE("shards split a suite's benchmarks, and merging misses none", "[bench]") {
  for (const double factor : {1.0, 1.1}) {
    std::vector<report::CheckResult> parts;
    for (int index = 1; index <= 3; ++index) {
      SuiteMachine machine;
      machine.context.shard = {index, 3};
      add_plain(machine, 5);
      machine.add("BM_a", testing::slower_by(factor));
      parts.push_back(machine.check());
      CHECK(parts.back().numbers.size() == 4);
      CHECK((machine.runs["BM_a"].size() > 4) == (index == 3));
    }
    CHECK(checks::bench::pool(parts).summary == (factor == 1 ? "6 unchanged" : "1 slower, 5 unchanged"));
    CHECK(checks::bench::pool(parts).verdict == (factor == 1 ? Verdict::held : Verdict::broken));
    parts.pop_back();
    CHECK(checks::bench::pool(parts).verdict == Verdict::untrusted);
  }
}

TEST_CASE("the threshold that calibrate gives is decided, and a much tighter one is not", "[bench]") {
  SuiteMachine machine;
  machine.noise = 0.2;
  add_plain(machine, 3);
  const std::string keys = "harness: google-benchmark\nmax_runs: 60\n";
  const auto result =
      machine.configured(keys + "hold: {'*': {regress: 1%}}")->traits().calibrate(machine.context);
  REQUIRE(finding(result, "calibrated"));
  CHECK(result.tables.at(0).rows.size() == 3);
  for (const auto& command : machine.commands) CHECK(command.cwd == "/head");
  CHECK(machine.check(keys + finding(result, "calibrated")->detail).verdict == Verdict::held);
  CHECK(machine.check(keys + "hold: {'*': {regress: 1%}}").verdict == Verdict::inconclusive);
}

TEST_CASE("go is compiled once for each side, and its names lose their suffix as in a whole run", "[bench]") {
  SuiteMachine machine;
  machine.add("BenchmarkA");
  machine.add("BenchmarkB-64", testing::slower_by(3));
  const auto result =
      machine.check("", {"sh", "-c", "X=1 go test -run '^$' -tags fast -bench . -benchmem ./..."});
  CHECK(regressed(result) == std::set<std::string>{"BenchmarkB-64"});
  CHECK(std::count_if(machine.commands.begin(), machine.commands.end(),
                      [](const auto& each) { return each.argv[1] == "test"; }) == 2);
  CHECK(contains(join(machine.commands[1].argv, " "), " -tags=fast "));
  CHECK(contains(join(machine.commands.back().argv, " "), " -test.benchmem "));
  CHECK(machine.commands.back().env.at("X") == "1");
}
