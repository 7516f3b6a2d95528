#include "engine/base/random.hpp"
#include "engine/base/text.hpp"
#include "engine/report/json.hpp"
#include "engine/testing/hunt/check.hpp"
#include "support/catch.hpp"
#include "support/scripted.hpp"

using namespace holdfast;
using namespace holdfast::testing;
using checks::flake::Spec;
using report::Verdict;

namespace {

using ByRun = std::function<Scripted(int run)>;

Date day(std::string_view text) { return *parse_date(text); }

Spec spec_of(int runs, std::vector<checks::flake::Quarantined> quarantine = {}) {
  return {.common = {.name = "unit", .run = {"tests"}, .configured = true},
          .runs = runs,
          .quarantine = std::move(quarantine)};
}

report::CheckResult hunt(const Spec& spec, const ByRun& script, report::Shard shard = {}) {
  ScriptedHost host([&](const process::Command& command, int) {
    return script(std::stoi(command.env.at("HOLDFAST_RUN")));
  });
  host.context.today = day("2027-03-01");
  host.context.shard = shard;
  return checks::flake::FlakeCheck(spec).run(host.context);
}

/// A TAP run of tests a, b, c…, each p for passed, f for failed, s for skipped or - for absent.
Scripted tap(std::string_view results) {
  Scripted run;
  int count = 0;
  for (std::size_t index = 0; index < results.size(); ++index) {
    const char result = results[index];
    if (result == '-') continue;
    run.out += std::string(result == 'f' ? "not ok " : "ok ") + std::to_string(++count) + " - " +
               static_cast<char>('a' + index) + (result == 's' ? " # SKIP\n" : "\n");
    if (result == 'f') run.code = 1;
  }
  run.out += "1.." + std::to_string(count) + "\n";
  return run;
}

Scripted sometimes_b(int run) { return tap(run % 5 == 3 ? "pf" : "pp"); }

}  // namespace

TEST_CASE("a command is judged by its statuses", "[flake]") {
  const auto pass = hunt(spec_of(20), [](int) { return Scripted{}; });
  CHECK(pass.result == "STABLE-PASS");
  CHECK(pass.verdict == Verdict::held);
  CHECK(contains(pass.summary, "0 of 20: below 14% at 95% confidence"));

  const auto fail = hunt(spec_of(3), [](int) { return Scripted{.code = 1}; });
  CHECK(fail.result == "STABLE-FAIL");
  CHECK(fail.verdict == Verdict::broken);

  CHECK(hunt(spec_of(2), [](int run) { return Scripted{.code = run}; }).result == "FLAKY");
  const auto signal_or_exit = [](int run) {
    return Scripted{.code = 9, .ending = run == 1 ? process::Ending::signalled : process::Ending::exited};
  };
  CHECK(hunt(spec_of(2), signal_or_exit).result == "FLAKY");
  CHECK(hunt(spec_of(2), [](int run) { return Scripted{.wall = Seconds(run * 100)}; }).result ==
        "STABLE-PASS");
}

TEST_CASE("a run that never started or was interrupted is no sample", "[flake]") {
  const auto missing = hunt(spec_of(5), [](int) { return Scripted{.ending = process::Ending::not_started}; });
  CHECK(missing.verdict == Verdict::untrusted);
  CHECK(missing.runs == 0);
  const auto stopped = hunt(spec_of(5), [](int run) {
    return Scripted{.ending = run == 3 ? process::Ending::interrupted : process::Ending::exited};
  });
  CHECK(stopped.runs == 2);
  CHECK(stopped.verdict == Verdict::inconclusive);
}

TEST_CASE("a budget that ends first proves too little, unless a failure was seen", "[flake]") {
  Spec spec = spec_of(50);
  spec.budget = Seconds(10);
  const auto slow = hunt(spec, [](int) { return Scripted{.wall = Seconds(1)}; });
  CHECK(slow.runs == 10);
  CHECK(slow.verdict == Verdict::inconclusive);
  CHECK(hunt(spec, [](int run) { return Scripted{.code = run % 2, .wall = Seconds(1)}; }).verdict ==
        Verdict::broken);
  CHECK(hunt(spec, [](int) { return Scripted{}; }).verdict == Verdict::held);
}

TEST_CASE("a test that varies makes the whole flaky, whatever the exit codes", "[flake]") {
  const auto result = hunt(spec_of(10), [](int run) { return tap(run % 5 == 3 ? "pff" : "ppf"); });
  CHECK(result.result == "FLAKY");
  REQUIRE(result.tests.size() == 3);
  CHECK(result.tests[0].id == "b");
  CHECK(result.tests[0].history == "ppfppppfpp");
  CHECK(result.tests[1].result == "STABLE-FAIL");
  CHECK(result.tests[2].result == "STABLE-PASS");
  CHECK(hunt(spec_of(4), [](int) { return Scripted{.out = tap("pf").out}; }).verdict == Verdict::broken);
}

TEST_CASE("what a report leaves out is never a pass", "[flake]") {
  const auto rule_is_raised = [](const ByRun& script, std::string_view rule, Verdict verdict) {
    const auto result = hunt(spec_of(4), script);
    return finding(result, rule) != nullptr && result.verdict == verdict;
  };
  CHECK(rule_is_raised([](int) { return Scripted{.out = tap("pp").out, .code = 1}; }, "unaccounted-failure",
                       Verdict::broken));
  CHECK(rule_is_raised([](int run) { return tap(run == 2 ? "p-" : "pp"); }, "missing-test",
                       Verdict::untrusted));
  CHECK(rule_is_raised([](int run) { return tap(run == 2 ? "f-" : "pp"); }, "test-not-reached",
                       Verdict::broken));
  CHECK(rule_is_raised([](int run) { return run == 2 ? Scripted{} : tap("p"); }, "no-report",
                       Verdict::untrusted));
  CHECK(rule_is_raised([](int) { return tap("ss"); }, "nothing-ran", Verdict::untrusted));
  CHECK(rule_is_raised([](int) { return tap("ps"); }, "always-skipped", Verdict::held));
  CHECK(rule_is_raised([](int) { return Scripted{.out = "1..2\nok 1\n"}; }, "incomplete-run",
                       Verdict::untrusted));
  CHECK(rule_is_raised(
      [](int run) { return Scripted{.out = run == 2 ? "1..2\nok - a\nok - a\n" : "1..1\nok - a\n"}; },
      "hidden-retries", Verdict::broken));
}

TEST_CASE("a test that is listed twice in some runs only was retried", "[flake]") {
  const auto listed = [](bool twice) {
    return Scripted{.out = twice ? "1..2\nok - a\nok - a\n" : "1..1\nok - a\n"};
  };
  const auto sometimes = [&](int run) { return listed(run % 3 == 0); };
  const auto check = hunt(spec_of(6), sometimes);
  CHECK(check.result == "FLAKY");
  CHECK(check.tests.size() == 1);
  CHECK(hunt(spec_of(6, {{.test = "a", .until = day("2028-01-01")}}), sometimes).verdict == Verdict::held);
  CHECK(hunt(spec_of(6), [&](int) { return listed(true); }).result == "STABLE-PASS");
}

TEST_CASE("a quarantined subtest excuses the parent that fails through it", "[flake]") {
  const auto failing = [](const std::string& subtest) {
    return [=](int run) {
      Scripted result{.code = run % 4 == 0 ? 1 : 0};
      for (const std::string test : {"TestDb/read", "TestDb/write", "TestDb", ""}) {
        const bool fails = result.code == 1 && subtest.starts_with(test);
        result.out += std::string(R"({"Package":"p","Action":")") + (fails ? "fail" : "pass") +
                      R"(","Test":")" + test + "\"}\n";
      }
      return result;
    };
  };
  const Spec spec = spec_of(8, {{.test = "*/write", .until = day("2028-01-01")}});
  CHECK(hunt(spec, failing("TestDb/write")).verdict == Verdict::held);
  CHECK(hunt(spec, failing("TestDb/read")).verdict == Verdict::broken);
  CHECK(hunt(spec, failing("TestDb")).verdict == Verdict::broken);
}

TEST_CASE("failures that go together, or follow the runs' order, are pointed out", "[flake]") {
  CHECK(
      finding(hunt(spec_of(10), [](int run) { return tap(run % 5 == 3 ? "ffp" : "ppp"); }), "fail-together"));
  CHECK_FALSE(finding(
      hunt(spec_of(10), [](int run) { return tap(run % 5 == 3   ? "fp"
                                                 : run % 5 == 4 ? "pf"
                                                                : "pp"); }),
      "fail-together"));
  const auto pattern = [](bool (*fails)(int)) {
    const auto result = hunt(spec_of(12), [&](int run) { return Scripted{.code = fails(run) ? 1 : 0}; });
    return finding(result, "not-independent") ? finding(result, "not-independent")->message : "";
  };
  CHECK(contains(pattern([](int run) { return run == 1; }), "only in the first run"));
  CHECK(contains(pattern([](int run) { return run > 1; }), "every run after the first"));
  CHECK(contains(pattern([](int run) { return run > 7; }), "from run 8"));
  CHECK(contains(pattern([](int run) { return run % 2 == 0; }), "every second run"));
  CHECK(pattern([](int run) { return run == 3 || run == 8; }).empty());
}

TEST_CASE("quarantine excuses a flake through its day, and nothing else", "[flake]") {
  const Spec spec = spec_of(20, {{.test = "b*", .until = day("2027-03-01"), .max_rate = 0.2}});
  const auto excused = hunt(spec, sometimes_b);
  CHECK(excused.verdict == Verdict::held);
  CHECK(excused.tests[0].excused);
  CHECK(finding(excused, "quarantined"));

  const auto expired = hunt(spec_of(20, {{.test = "b", .until = day("2027-02-28")}}), sometimes_b);
  CHECK(expired.verdict == Verdict::broken);
  CHECK(finding(expired, "quarantine-expired"));

  CHECK(hunt(spec, [](int) { return tap("pf"); }).verdict == Verdict::broken);
  CHECK(hunt(spec, [](int run) { return tap(run % 4 == 0 ? "pp" : "pf"); }).verdict == Verdict::broken);
  CHECK(hunt(spec, [](int run) { return tap(run == 3 ? "ff" : "pp"); }).verdict == Verdict::broken);
  for (const auto ending :
       {process::Ending::signalled, process::Ending::timed_out, process::Ending::exited}) {
    const auto crash = [&](int run) {
      return run == 3 ? Scripted{.out = tap("pf").out, .code = 139, .ending = ending} : tap("pp");
    };
    CHECK(hunt(spec, crash).verdict == Verdict::broken);
  }
  CHECK(hunt(spec, [](int run) {
          return run == 4 ? Scripted{.out = tap("pp").out, .code = 1} : sometimes_b(run);
        }).verdict == Verdict::broken);
}

TEST_CASE("an idle quarantine entry is a warning", "[flake]") {
  const auto passes = [](int) { return tap("pp"); };
  const auto entry = [](const char* test, int runs) {
    return spec_of(runs, {{.test = test, .until = day("2028-01-01")}});
  };
  CHECK(finding(hunt(entry("gone", 5), passes), "quarantine-unmatched"));
  CHECK(finding(hunt(entry("b", 59), passes), "quarantine-releasable"));
  CHECK(hunt(entry("b", 58), passes).findings.empty());
}

TEST_CASE("shards pool to the result of one whole hunt", "[flake]") {
  Random random(3);
  int compared = 0;
  for (int round = 0; round < 60; ++round) {
    const std::uint64_t salt = random.next();
    const auto script = [&](int run) {
      const std::vector<Scripted> kinds{tap("pp"), tap("pf"), tap("ff"), tap("p-"), {.code = 2}, {}};
      const std::size_t choice = Random(salt + static_cast<std::uint64_t>(run)).below(2 + salt % 5);
      return round % 3 == 0 ? Scripted{.code = kinds[choice].code} : kinds[choice];
    };
    const Spec spec =
        spec_of(2 + static_cast<int>(random.below(8)), {{.test = "b", .until = day("2028-01-01")}});
    const int count = 2 + static_cast<int>(random.below(4));
    std::vector<report::CheckResult> parts;
    for (int index = count; index > 0; --index) parts.push_back(hunt(spec, script, {index, count}));
    const auto pooled = checks::flake::pool(parts);
    // A shard adds runs for a quarantined test that it has not seen pass, though another shard may have.
    if (pooled.runs > spec.runs) continue;
    ++compared;
    REQUIRE(report::to_json({.checks = {pooled}}) == report::to_json({.checks = {hunt(spec, script)}}));
  }
  CHECK(compared >= 30);
}

TEST_CASE("what is kept does not grow with the runs", "[flake]") {
  const auto kept = [](int runs) {
    const auto noisy = [](int run) {
      return Scripted{.out = "1..1\nnot ok 1 - a\n# " + std::string(static_cast<std::size_t>(run % 50), 'x'),
                      .code = 1};
    };
    return hunt(spec_of(runs), noisy, {1, 2}).observations.size();
  };
  CHECK(kept(2000) < kept(200) + 100);
}

TEST_CASE("a test that is skipped in some runs is named", "[flake]") {
  CHECK(finding(hunt(spec_of(4), [](int) { return tap("pp"); }), "sometimes-skipped") == nullptr);
  const auto check = hunt(spec_of(4), [](int run) { return tap(run == 1 ? "pp" : "ps"); });
  CHECK(check.verdict == Verdict::held);
  REQUIRE(finding(check, "sometimes-skipped") != nullptr);
  CHECK(finding(check, "sometimes-skipped")->subject == "b");
}

TEST_CASE("a shard with no share of the runs is skipped", "[flake]") {
  CHECK(hunt(spec_of(2), sometimes_b, {3, 3}).verdict == Verdict::skipped);
  CHECK(hunt(spec_of(3), sometimes_b, {3, 3}).verdict == Verdict::broken);
}
