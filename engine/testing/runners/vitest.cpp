#include <algorithm>

#include <fmt/format.h>

#include "engine/base/json.hpp"
#include "engine/base/text.hpp"
#include "engine/process/system.hpp"
#include "engine/store/files.hpp"
#include "engine/testing/runners/runner.hpp"

namespace holdfast::checks::flake {
namespace {

bool is_vitest(const Words& command, const std::filesystem::path& /*cwd*/) {
  return is_any(program_name(command), "vitest", "vitest.mjs") && !has_flag(command, "bench");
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

/// The configuration file in force, if it names reporters and no flag replaces them.
std::optional<std::filesystem::path> config_with_reporters(Words words, const std::filesystem::path& start) {
  if (has_flag(words, "--reporter")) return std::nullopt;
  const auto cwd = start / (take_option(words, "--root") + take_option(words, "-r"));
  Words names{take_option(words, "--config") + take_option(words, "-c")};
  for (const char* stem : {"vitest", "vite"}) {
    for (const char* type : {"ts", "mts", "cts", "js", "mjs", "cjs"})
      names.push_back(fmt::format("{}.config.{}", stem, type));
  }
  for (const auto& name : names) {
    const std::string settings = settings_in(cwd / name);
    if (!settings.empty()) return contains(settings, "reporters") ? std::optional(cwd / name) : std::nullopt;
  }
  return std::nullopt;
}

/// A --reporter replaces those that are configured. So a whole run gets a configuration that adds ours to
/// them, and only a selection, which must not write over their files, gets the flag.
void add_to_configured_reporters(RunnerAdapter& runner, const std::filesystem::path& config) {
  const auto extended =
      process::scratch_folder() / fmt::format("vitest-{}.config.mjs", std::hash<std::string>{}(config));
  store::write_file(extended, "import own from " + dump_json(config.string(), -1) + R"(;
export default async (env) => {
  const config = await (typeof own === "function" ? own(env) : own);
  const reporters = [...[].concat(config.test?.reporters ?? "default"), ["json", { outputFile: process.env.HOLDFAST_REPORT }]];
  return { ...config, test: { ...config.test, reporters } };
};
)");
  runner.adding.prepare = [extended, ours = runner.reporting.ask.words.size()](
                              Words& added, process::Command& command,
                              const std::filesystem::path& /*helpers*/) {
    const auto selects = [](const auto& word) { return word.starts_with("--testNamePattern"); };
    const auto first = std::ranges::find(added, "--reporter=json");
    if (first == added.end() || std::ranges::any_of(added, selects)) return;
    if (!script_index(command.argv)) {
      for (const auto* flag : {"--config", "-c"}) take_option(command.argv, flag);
    }
    added.insert(added.erase(first, first + static_cast<std::ptrdiff_t>(ours)),
                 "--config=" + extended.string());
  };
}

void keep_vitest_reporters(RunnerAdapter& runner, const Spec& spec, const std::filesystem::path& cwd) {
  static const Regex own_json(R"(--reporter[ =]json\b)"), own_report(R"(--reporter[ =](?:tap|junit|json))");
  const Words& words = runner.launch.words;
  const std::string line = join(words, " ");
  if (!has_flag(words, "--reporter")) runner.reporting.ask.words.emplace_back("--reporter=default");
  if (const auto config = config_with_reporters(words, cwd)) {
    const bool names_config = has_flag(words, "--config") || has_flag(words, "-c");
    // A script's own --config cannot be replaced, and Vitest refuses a second.
    const bool is_fixed = names_config && (runner.launch.in_script || !simple_command(spec.common.run));
    runner.adding.edits_words = names_config && !is_fixed;
    is_fixed ? void(runner.reporting.ask = {}) : add_to_configured_reporters(runner, *config);
  }
  if (own_report.found_in(line)) runner.reporting.ask = {};
  // From version 5 on, that goes to a file and is not printed.
  if (own_json.found_in(line) && !contains(line, "--outputFile") &&
      npm_version("vitest", cwd) >= std::pair(5, 0))
    runner.reporting.files = ".vitest/json/output.json";
}

}  // namespace

RunnerAdapter vitest_runner() {
  return {
      .name = "vitest",
      .recognises = is_vitest,
      .always = {{"--run"}, {"run", "--run", "--watch", "--no-watch"}},
      .reporting = {.ask = {{"--reporter=json", "--outputFile.json=$HOLDFAST_REPORT"}, {"--outputFile"}}},
      .order = {.shuffle = {{"--sequence.shuffle.tests", "--sequence.seed=$HOLDFAST_SEED"}, {"--sequence"}}},
      .workers = {.off = {{"--no-file-parallelism"}, {"--no-file-parallelism", "--fileParallelism"}}},
      .keep_going = {{"--bail=0"}, {"--bail"}},
      .shard = {{"--shard=$HOLDFAST_SHARD/$HOLDFAST_SHARDS", "--passWithNoTests"}, {"--shard"}},
      .listing = {.ask = {{"--testNamePattern=^\\b$"}, {"-t", "--testNamePattern"}}},
      .selection = {.words = select_vitest, .narrow = narrow_vitest},
      .syntax = javascript_syntax(),
      .adapt = keep_vitest_reporters};
}

}  // namespace holdfast::checks::flake
