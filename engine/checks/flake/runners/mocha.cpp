#include "engine/base/text.hpp"
#include "engine/checks/flake/runners/runner.hpp"

namespace holdfast::checks::flake {
namespace {

constexpr std::string_view mocha_helper =
#include <quoted/holdfast_mocha.cjs.inc>
    ;

bool is_mocha(const Words& command, const std::filesystem::path& /*cwd*/) {
  const std::string program = program_name(command);
  return program == "mocha" || program == "_mocha" || program == "mocha.js";
}

void keep_mocha_reporter(RunnerAdapter& runner, const Spec& /*spec*/, const std::filesystem::path& /*cwd*/) {
  static const Regex own_report(R"((?:--reporter|-R)[ =](?:tap|xunit)\b)");
  if (own_report.found_in(join(runner.words, " "))) runner.report = {};
}

}  // namespace

RunnerAdapter mocha_runner() {
  return {.name = "mocha",
          .recognises = is_mocha,
          .always = {{"--require", "$HOLDFAST_HELPERS/holdfast_mocha.cjs"}},
          .report = {.env = {{"HOLDFAST_RESULTS", "$HOLDFAST_REPORT"}}},
          .shuffle = {.env = {{"HOLDFAST_SHUFFLE", "$HOLDFAST_SEED"}}},
          .twice = {.env = {{"HOLDFAST_TWICE", "1"}}},
          .keep_going = {.env = {{"HOLDFAST_KEEP_GOING", "1"}}},
          .shard = {.env = {{"HOLDFAST_SHARE", "$HOLDFAST_SHARD/$HOLDFAST_SHARDS"}}},
          .list = {{"--dry-run"}},
          .helper = {"holdfast_mocha.cjs", mocha_helper},
          .select = ids_of,
          .selection_variable = "HOLDFAST_ONLY",
          .syntax = javascript_syntax(),
          .adapt = keep_mocha_reporter};
}

}  // namespace holdfast::checks::flake
