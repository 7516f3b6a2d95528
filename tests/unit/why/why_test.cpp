#include "engine/testing/why/why.hpp"

#include <algorithm>
#include <set>

#include "engine/base/random.hpp"
#include "engine/base/text.hpp"
#include "support/catch.hpp"
#include "support/scripted.hpp"

using namespace holdfast;
using namespace holdfast::testing;

namespace {

/// What the test t9 can see of one run.
struct Setting {
  const process::Command& command;
  std::set<std::string> earlier{};

  bool has(std::string_view word) const { return contains(join(command.argv, " "), word); }
  bool variable_is(const std::string& name, std::string_view value) const {
    return command.env.contains(name) && command.env.at(name) == value;
  }
};

using Fault = std::function<bool(const Setting&)>;

/// A TAP runner of the tests t0 to t19, which takes --only=NAME and --shuffle=SEED.
Scripted run_suite(const process::Command& command, const Fault& fails) {
  const std::string line = join(command.argv, " ") + " ";
  std::vector<std::string> tests;
  tests.reserve(20);
  for (int number = 0; number < 20; ++number) tests.push_back("t" + std::to_string(number));
  if (const auto at = line.rfind("--shuffle="); at != std::string::npos)
    Random(std::stoull(line.substr(at + 10))).shuffle(tests);
  if (contains(line, "--only="))
    std::erase_if(tests, [&](const auto& test) { return !contains(line, "--only=" + test + " "); });
  if (const auto once = tests; contains(line, "--twice")) tests.insert(tests.end(), once.begin(), once.end());
  Scripted reply{.out = "1.." + std::to_string(tests.size()) + "\n"};
  Setting setting{command};
  for (const auto& test : tests) {
    const bool failed = test == "t9" && fails(setting);
    reply.out += (failed ? "not ok - " : "ok - ") + test + "\n";
    reply.code |= failed ? 1 : 0;
    setting.earlier.insert(test);
  }
  return reply;
}

report::CheckResult ask(const Fault& fails, const std::string& test = "t9", Seconds budget = Seconds(300)) {
  ScriptedHost host([&](const process::Command& command, int) { return run_suite(command, fails); });
  const checks::flake::Spec spec{
      .common = {.name = "unit", .run = {"suite"}},
      .runner_template = {
          {.select = {"--only={name}"}, .shuffle = {"--shuffle=$HOLDFAST_SEED"}, .twice = {"--twice"}}}};
  const checks::flake::why::Question question{
      .test = test, .budget = budget, .variables = {{"Far/East"}, {"xx_XX"}, 0}, .here = "/head"};
  return checks::flake::why::describe(spec, checks::flake::why::collect(spec, host.context, question));
}

}  // namespace

TEST_CASE("why names the one condition that matters", "[why]") {
  CHECK(ask([](const Setting& run) { return run.variable_is("TZ", "Far/East"); }).result == "TIME-ZONE");
  CHECK(ask([](const Setting& run) { return !run.variable_is("LC_ALL", "xx_XX"); }).result == "LOCALE");
  CHECK(ask([](const Setting& run) { return run.has("taskset"); }).result == "LOAD");
  CHECK(ask([](const Setting& run) { return run.has("wait;"); }).result == "PARALLEL");
  CHECK(ask([](const Setting& run) { return run.has("taskset") || run.has("wait;"); }).result == "LOAD");
  CHECK(ask([](const Setting& run) {
          return run.command.env.contains("HOLDFAST_SEED") &&
                 std::stoi(run.command.env.at("HOLDFAST_SEED")) % 7 == 0;
        }).result == "SEED");
  std::set<std::string> used;
  CHECK(ask([&](const Setting& run) { return !used.insert(run.command.env.at("TMPDIR")).second; }).result ==
        "TEMPORARY-FOLDER");
  CHECK(ask([](const Setting& run) { return run.earlier.contains("t9"); }).result == "SECOND-RUN");
}

TEST_CASE("why narrows an order down to the tests that matter", "[why]") {
  const auto polluted = ask([](const Setting& run) { return run.earlier.contains("t15"); }, "");
  CHECK(polluted.summary == "the cause is test order: it fails after t15");
  CHECK(contains(polluted.next, "--only=t15 --only=t9  # failed 5 of 5"));
  CHECK(polluted.runs <= 40);
  CHECK(ask([](const Setting& run) {
          return run.earlier.contains("t2") && run.earlier.contains("t6");
        }).summary == "the cause is test order: it fails after t2 and t6");
  CHECK(ask([](const Setting& run) { return !run.earlier.contains("t3"); }).summary ==
        "the cause is test order: it fails alone, and passes after t3");
}

TEST_CASE("why says unknown when nothing that it varies matters", "[why]") {
  Random coin(11);
  for (int round = 0; round < 5; ++round) {
    const auto result = ask([&](const Setting&) { return coin.uniform() < 0.4; });
    REQUIRE(result.result == "UNKNOWN");
    REQUIRE(result.verdict == report::Verdict::inconclusive);
  }
  CHECK(ask([](const Setting&) { return false; }).findings.at(0).message == "it never failed");
  CHECK(ask([](const Setting&) { return true; }).findings.at(0).message == "it failed every time");
}

TEST_CASE("why stops early for a test that fails whatever is tried", "[why]") {
  CHECK(ask([](const Setting&) { return true; }).runs <= 40);
}

TEST_CASE("why keeps to its budget, and says how strong its answer is by then", "[why]") {
  std::vector<std::string> answers;
  for (int runs = 10; runs <= 50; ++runs) {
    const auto result =
        ask([](const Setting& run) { return run.has("taskset"); }, "t9", Seconds(0.01 * runs));
    CHECK(result.runs <= runs + 4);
    if (std::ranges::count(answers, result.summary) == 0) answers.push_back(result.summary);
  }
  CHECK(answers == std::vector<std::string>{"the cause is unknown", "the cause is probably CPU load",
                                            "the cause is CPU load"});
}

TEST_CASE("why refuses a name that fits no test, or several", "[why]") {
  CHECK_THROWS_AS(ask([](const Setting&) { return false; }, "nothing"), Error);
  CHECK_THROWS_AS(ask([](const Setting&) { return false; }, "t1?"), Error);
}
