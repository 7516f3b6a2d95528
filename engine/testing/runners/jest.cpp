#include "engine/base/text.hpp"
#include "engine/testing/runners/runner.hpp"

namespace holdfast::checks::flake {
namespace {

Words select_jest(const Tests& tests) {
  std::set<std::string> files;
  for (const auto& test : tests) files.insert(test.id.starts_with(test.group + " > ") ? test.group : "");
  Words words{"--testNamePattern=" + title_pattern(tests), "--coverage=false", "--passWithNoTests"};
  // More paths would add to the command's own, so every other file is ignored instead.
  if (!files.contains(""))
    words.push_back("--testPathIgnorePatterns=^(?!(.*/)?" + exact_pattern(files).substr(1) + ")");
  return words;
}

void fit_jest_version(RunnerAdapter& runner, const Spec& /*spec*/, const std::filesystem::path& cwd) {
  const auto version = npm_version("jest", cwd);
  if (version && *version < std::pair(29, 5)) runner.order.shuffle = runner.order.seed = {};
  if (version && version->first < 28) runner.shard = runner.listing.ask = {};
  runner.adding.edits_words = has_flag(runner.launch.words, "--bail") || has_flag(runner.launch.words, "-b");
}

/// Jest writes no report when it bails out.
void undo_bail(Words& added, process::Command& command, const std::filesystem::path& /*helpers*/) {
  static const Regex bail(R"(^(?:--bail|-b)(?:=\w+)?$)"), count(R"(^\d+$)");
  Words& words = command.argv;
  const auto jest = std::ranges::find_if(words, [](const auto& word) {
    return word == "--" || is_any(program_name({word}), "jest", "jest.js");
  });
  const auto flag = std::find_if(jest, words.end(), [](const auto& word) { return bail.found_in(word); });
  if (flag == words.end()) return;
  words.erase(flag, flag + (flag + 1 != words.end() && count.found_in(flag[1]) ? 2 : 1));
  added.emplace_back("--bail=0");
}

}  // namespace

RunnerAdapter jest_runner() {
  return {
      .name = "jest",
      .recognises = command_like(R"(jest(?:\.js)?)"),
      .reporting = {.ask = {{"--json", "--outputFile=$HOLDFAST_REPORT"}, {"--json", "--outputFile"}}},
      .order = {.shuffle = {{"--randomize"}, {"--randomize"}},
                .seed = {{"--seed=$HOLDFAST_SEED"}, {"--seed"}},
                .takes_seed = true},
      .workers = {.off = {{"--runInBand"}, {"--runInBand", "-i"}}, .options = {"--maxWorkers", "-w"}},
      .keep_going = {{"--bail=0"}, {"--bail", "-b"}},
      .shard = {{"--shard=$HOLDFAST_SHARD/$HOLDFAST_SHARDS", "--passWithNoTests"}, {"--shard"}},
      .listing = {.ask = {{"--testNamePattern=^\\b$", "--coverage=false"}, {"-t", "--testNamePattern"}}},
      .selection = {.words = select_jest, .narrow = without_options({"-t", "--testNamePattern", "--shard"})},
      .syntax = javascript_syntax(),
      .adding = {.prepare = undo_bail},
      .adapt = fit_jest_version};
}

}  // namespace holdfast::checks::flake
