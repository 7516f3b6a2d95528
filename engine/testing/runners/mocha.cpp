#include "engine/base/text.hpp"
#include "engine/testing/runners/runner.hpp"

namespace holdfast::checks::flake {
namespace {

constexpr std::string_view mocha_helper =
#include <quoted/holdfast_mocha.cjs.inc>
    ;

void keep_mocha_reporter(RunnerAdapter& runner, const Spec& /*spec*/, const std::filesystem::path& /*cwd*/) {
  static const Regex own_report(R"((?:--reporter|-R)[ =](?:tap|xunit)\b)");
  if (own_report.found_in(join(runner.launch.words, " "))) runner.reporting.ask = {};
}

}  // namespace

RunnerAdapter mocha_runner() {
  return {.name = "mocha",
          .recognises = command_like(R"(_?mocha|mocha\.js)"),
          .always = {{"--require", "$HOLDFAST_HELPERS/holdfast_mocha.cjs"}},
          .reporting = {.ask = {.env = {{"HOLDFAST_RESULTS", "$HOLDFAST_REPORT"}}}},
          .order = {.shuffle = {.env = {{"HOLDFAST_SHUFFLE", "$HOLDFAST_SEED"}}}},
          .repeating = {.ask = {.env = {{"HOLDFAST_TWICE", "1"}}}},
          .keep_going = {.env = {{"HOLDFAST_KEEP_GOING", "1"}}},
          .shard = {.env = {{"HOLDFAST_SHARE", "$HOLDFAST_SHARD/$HOLDFAST_SHARDS"}}},
          .listing = {.ask = {{"--dry-run"}}},
          .selection = {.words = ids_of, .variable = "HOLDFAST_ONLY"},
          .helper = {"holdfast_mocha.cjs", mocha_helper},
          .syntax = javascript_syntax(),
          .adapt = keep_mocha_reporter};
}

}  // namespace holdfast::checks::flake
