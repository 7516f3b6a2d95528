#include "engine/base/json.hpp"
#include "engine/process/system.hpp"
#include "engine/testing/runners/runner.hpp"

namespace holdfast::checks::flake {
namespace {

Words select_ctest(const Tests& tests) { return {"-R", exact_pattern(names_of(tests))}; }

testreports::Report read_ctest_list(std::string_view out) {
  testreports::Report list;
  const auto json = parse_json(out);
  if (!json || !json->is_object()) return list;
  for (const auto& test : json->value("tests", Json::array())) {
    const std::string name = test.value("name", "");
    const auto command = test.value("command", Words{});
    list.cases.push_back(
        {.id = name, .name = name, .group = name, .place = {.file = command.empty() ? "" : command[0]}});
    for (const auto& property : test.value("properties", Json::array())) {
      if (property.value("name", "") == "DEPENDS")
        list.cases.back().prerequisites = property.value("value", Words{});
    }
  }
  return list;
}

void fit_ctest(RunnerAdapter& runner, const Spec& /*spec*/, const std::filesystem::path& cwd) {
  const Words& words = runner.launch.words;
  const auto asks_for_workers = [](const auto& word) {
    return word.starts_with("-j") || word == "--parallel";
  };
  if (std::ranges::any_of(words, asks_for_workers)) runner.workers.off = {{"-j1"}};
  // It takes a seed from version 4.1 on.
  const bool by_path = !words.empty() && words[0].ends_with("/ctest");
  const auto program = by_path ? cwd / words[0] : process::find_program("ctest").value_or("");
  if (text_in_program(program, Regex("--schedule-random-seed")).empty()) return;
  runner.order.seed = {{"--schedule-random-seed", "$HOLDFAST_SEED"}, {"--schedule-random-seed"}};
  runner.order.takes_seed = runner.order.replays = runner.order.shuffles_unasked = true;
}

}  // namespace

RunnerAdapter ctest_runner() {
  return {.name = "ctest",
          .recognises = command_like("ctest"),
          .reporting = {.ask = {{"--output-junit", "$HOLDFAST_REPORT"}, {"--output-junit"}}},
          .order = {.shuffle = {{"--schedule-random"}, {"--schedule-random"}},
                    .replays = false,
                    .shuffles_unasked = false},
          .shard = {{"-I", "$HOLDFAST_SHARD,,$HOLDFAST_SHARDS"}, {"-I", "--tests-information"}},
          .listing = {.ask = {{"--show-only=json-v1"}}, .read = read_ctest_list, .names_programs = true},
          .selection = {.words = select_ctest},
          .syntax = cpp_syntax(),
          .adapt = fit_ctest};
}

}  // namespace holdfast::checks::flake
