#include "engine/base/text.hpp"
#include "engine/testing/hunt/check.hpp"
#include "engine/testing/run/test_command.hpp"
#include "engine/testing/runners/runner.hpp"
#include "support/catch.hpp"
#include "support/scripted.hpp"

using namespace holdfast;

namespace {

std::string command_line(const checks::flake::Spec& spec,
                         const checks::flake::RunOptions& options = {.seed = 7}) {
  testing::ScriptedHost host({});
  return join(checks::flake::TestCommand(spec, host.runner, host.context.tree).command(options, "/r").argv,
              " ");
}

std::string command_line(std::vector<std::string> run, const std::string& runner,
                         const checks::flake::RunOptions& options = {.seed = 7}) {
  return command_line({.common = {.run = std::move(run)}, .runner = runner}, options);
}

}  // namespace

TEST_CASE("a runner adapter adds its words where the runner takes them", "[flake]") {
  CHECK(command_line({"t"}, "googletest") == "t --gtest_output=xml:/r --gtest_shuffle --gtest_random_seed=7");
  CHECK(command_line({"go", "test", "./...", "-count=3", "-args", "x"}, "") ==
        "go test ./... -count=3 -json -shuffle=7 -args x");
  CHECK(command_line(process::shell("node --test a.js"), "") ==
        "sh -ec node --test --test-reporter=tap a.js");
  CHECK(command_line(process::shell("ctest \"$@\" | tee log"), "ctest") ==
        "sh -ec ctest --output-junit /r | tee log");
  CHECK(command_line(process::shell("ctest | tee log"), "") == "sh -ec ctest | tee log");
  CHECK(command_line({"bash", "-ec", "./t"}, "ctest") == "bash -ec ./t --output-junit /r");
  CHECK(command_line({"ctest"}, "none") == "ctest");
  CHECK(command_line({"ctest", "--output-junit", "mine.xml"}, "",
                     {.condition = {.only = {{.name = "a+b"}, {.name = "c"}}}}) ==
        "ctest --output-junit mine.xml -R ^(a\\+b|c)$");
}

TEST_CASE("selecting a test narrows the user's own filter", "[flake]") {
  checks::Words catch2{"t", "[fast],[io]", "--abortx", "3", "-s", "open*"};
  checks::flake::runner_for({.common = {.run = {"t"}}, .runner = "catch2"}, ".")
      ->selection.narrow(catch2, {});
  CHECK(join(catch2, " ") == "t --abortx 3 -s");
  CHECK(contains(
      command_line({"go", "test", "-run", "Db/small"}, "", {.condition = {.only = {{.name = "TestDb"}}}}),
      "-run=^(TestDb)$/small"));
  CHECK_FALSE(contains(command_line({"node", "--test", "--test-name-pattern=db"}, "",
                                    {.condition = {.only = {{.id = "a", .name = "a"}}}}),
                       "=db"));
}

TEST_CASE("Catch2 is told to keep its order, since it shuffles unasked", "[flake]") {
  CHECK(contains(command_line({"t"}, "catch2"), "--order rand"));
  CHECK(contains(command_line({"t"}, "catch2", {.condition = {.shuffled = false}}), "--order decl"));
}

TEST_CASE("only options that reach the runner turn off its reporter", "[flake]") {
  const auto with = [](const std::string& script) {
    return command_line(
        {.common = {.run = process::shell(script), .env = {{"FLAGS", "-g -o out"}}}, .runner = "catch2"});
  };
  CHECK(contains(with("./t"), "junit"));
  CHECK_FALSE(contains(with("./t $FLAGS"), "junit"));
}
