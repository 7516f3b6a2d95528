#include "engine/base/text.hpp"
#include "engine/checks/flake/runners/runner.hpp"

namespace holdfast::checks::flake {
namespace {

bool is_vitest(const Words& command, const std::filesystem::path& /*cwd*/) {
  const std::string program = program_name(command);
  return (program == "vitest" || program == "vitest.mjs") && !has_flag(command, "bench");
}

Words select_vitest(const Tests& tests) {
  std::set<std::string> files;
  for (const auto& test : tests) files.insert(test.group);
  Words words{"--testNamePattern=" + title_pattern(tests), "--passWithNoTests"};
  if (!files.contains("")) words.insert(words.begin(), files.begin(), files.end());
  return words;
}

void narrow_vitest(Words& command, const Tests& /*tests*/) {
  for (const auto* flag : {"-t", "--testNamePattern", "--shard"}) take_option(command, flag);
  // A run of a few tests must not replace the whole suite's coverage.
  std::erase_if(command,
                [](const auto& word) { return word == "--coverage" || word == "--coverage.enabled"; });
}

void keep_vitest_reporters(RunnerAdapter& runner, const Spec& /*spec*/, const std::filesystem::path& cwd) {
  static const Regex own_json(R"(--reporter[ =]json\b)"), own_report(R"(--reporter[ =](?:tap|junit|json))");
  if (!has_flag(runner.words, "--reporter")) runner.report.words.emplace_back("--reporter=default");
  if (own_report.found_in(join(runner.words, " "))) runner.report = {};
  // From version 5 on, that goes to a file and is not printed.
  if (own_json.found_in(join(runner.words, " ")) && !contains(join(runner.words, " "), "--outputFile") &&
      npm_version("vitest", cwd) >= std::pair(5, 0))
    runner.report_files = ".vitest/json/output.json";
}

}  // namespace

RunnerAdapter vitest_runner() {
  return {.name = "vitest",
          .recognises = is_vitest,
          .always = {{"--run"}, {"run", "--run", "--watch", "--no-watch"}},
          .report = {{"--reporter=json", "--outputFile.json=$HOLDFAST_REPORT"}, {"--outputFile"}},
          .shuffle = {{"--sequence.shuffle.tests", "--sequence.seed=$HOLDFAST_SEED"}, {"--sequence"}},
          .keep_going = {{"--bail=0"}, {"--bail"}},
          .shard = {{"--shard=$HOLDFAST_SHARD/$HOLDFAST_SHARDS", "--passWithNoTests"}, {"--shard"}},
          .list = {{"--testNamePattern=^\\b$"}, {"-t", "--testNamePattern"}},
          .select = select_vitest,
          .narrow = narrow_vitest,
          .syntax = javascript_syntax(),
          .adapt = keep_vitest_reporters};
}

}  // namespace holdfast::checks::flake
