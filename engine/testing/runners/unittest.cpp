#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/testing/runners/runner.hpp"

namespace holdfast::checks::flake {
namespace {

constexpr std::string_view unittest_helper =
#include <quoted/holdfast_unittest.py.inc>
    ;

/// unittest loads no plug-ins, so the helper starts it.
void start_by_helper(Words& /*added*/, process::Command& command, const std::filesystem::path& helpers) {
  const auto flag = std::ranges::adjacent_find(
      command.argv, [](const auto& one, const auto& next) { return one == "-m" && next == "unittest"; });
  if (flag != command.argv.end()) flag[1] = "holdfast_unittest";
  if (const auto script = script_index(command.argv))
    command.argv[*script] = replace_all(command.argv[*script], "-m unittest", "-m holdfast_unittest");
  add_to_python_path(command, helpers);
}

/// A package's script cannot be edited.
void fit_unittest(RunnerAdapter& runner, const Spec& /*spec*/, const std::filesystem::path& /*cwd*/) {
  if (!runner.launch.in_script) return;
  runner.reporting = {};
  runner.order = {};
  runner.shard = {};
  runner.listing = {};
  runner.selection = {};
}

}  // namespace

RunnerAdapter unittest_runner() {
  return {.name = "unittest",
          .recognises = command_like(R"((?:python|pypy)[\d.]* (?:-[BObdqsuP]+ |-[WX] ?\S+ )*-m unittest)"),
          .reporting = {.ask = {.env = {{"HOLDFAST_RESULTS", "$HOLDFAST_REPORT"}}}, .failure_code = 1},
          .order = {.shuffle = {.env = {{"HOLDFAST_SHUFFLE", "$HOLDFAST_SEED"}}}},
          .keep_going = {.env = {{"HOLDFAST_KEEP_GOING", "1"}}},
          .shard = {.env = {{"HOLDFAST_SHARE", "$HOLDFAST_SHARD/$HOLDFAST_SHARDS"}}},
          .listing = {.ask = {.env = {{"HOLDFAST_LIST", "1"}}}},
          .selection = {.words = ids_of, .variable = "HOLDFAST_ONLY"},
          .helper = {"holdfast_unittest.py", unittest_helper},
          .syntax = python_syntax(),
          .adding = {.prepare = start_by_helper},
          .adapt = fit_unittest};
}

}  // namespace holdfast::checks::flake
