#include <algorithm>

#include <fmt/format.h>

#include "engine/base/json.hpp"
#include "engine/base/text.hpp"
#include "engine/store/files.hpp"
#include "engine/testing/runners/runner.hpp"

namespace holdfast::checks::flake {
namespace {

constexpr std::string_view tool_config = "--tool-config-file=holdfast:";

Words select_nextest(const Tests& tests) {
  Words sets;
  for (const auto& test : tests) {
    sets.push_back(fmt::format("(binary_id(={}) & test(={}))", backslashed(test.group, "\\),"),
                               backslashed(test.name, "\\),")));
  }
  return {"-E", join(sets, " | ")};
}

/// Only a configuration file can ask for a report, and only another subcommand for a list.
void prepare_nextest(Words& added, process::Command& command, const std::filesystem::path& /*helpers*/) {
  const auto run = std::ranges::find(command.argv, "run");
  if (run != command.argv.end() && has_flag(added, "--message-format")) *run = "list";
  if (std::ranges::none_of(added, [](const auto& word) { return word.starts_with(tool_config); })) return;
  const std::string& report = command.env.at("HOLDFAST_REPORT");
  store::write_file(report + ".toml",
                    fmt::format("[profile.default.junit]\npath = {}\n", Json(report).dump()));
}

/// The project's own path for the report wins over a tool's.
void read_own_nextest_report(RunnerAdapter& runner, const Spec& spec, const std::filesystem::path& cwd) {
  static const Regex own_report(
      R"re((?m)^[^#\n]*junit(?:\][^\[]*?|\.| *= *\{.*?)\bpath *= *["']([^"'\n]+))re");
  Words words = runner.launch.words;
  const std::string file = take_option(words, "--config-file");
  std::string profile = take_option(words, "--profile") + take_option(words, "-P");
  if (profile.empty()) profile = variable_of(spec, "NEXTEST_PROFILE");
  const std::string settings = settings_in(cwd / (file.empty() ? ".config/nextest.toml" : file));
  for (const std::string& name : {std::string("default"), profile}) {
    const auto at = settings.find("[profile." + name +
                                  (contains(settings, "[profile." + name + ".junit]") ? ".junit]" : "]"));
    const auto section =
        at == std::string::npos ? "" : std::string_view(settings).substr(at, settings.find("\n[", at) - at);
    if (const auto match = own_report.find(section); !match.empty())
      runner.reporting.files =
          std::filesystem::path("target/nextest") / (profile.empty() ? "default" : profile) / match[1];
  }
}

}  // namespace

RunnerAdapter nextest_runner() {
  return {.name = "nextest",
          .recognises = command_like("cargo.* nextest run"),
          .reporting = {.ask = {{std::string(tool_config) + "$HOLDFAST_REPORT.toml"}}, .failure_code = 100},
          .workers = {.off = {{"--test-threads=1"}}, .options = {"--test-threads", "--jobs", "-j"}},
          .keep_going = {{"--no-fail-fast"}, {"--no-fail-fast", "--fail-fast", "--max-fail"}},
          .shard = {{"--partition=hash:$HOLDFAST_SHARD/$HOLDFAST_SHARDS"},
                    {"--partition"},
                    {{"NEXTEST_NO_TESTS", "pass"}}},
          .listing = {.ask = {{"--message-format=oneline"}}, .read = rows_like(R"((?m)^(\S+) (\S.*)$)")},
          .selection = {.words = select_nextest,
                        .narrow = without_options({"-E", "--filterset", "--filter-expr", "--partition"})},
          .syntax = rust_syntax(),
          .adding = {.before = "--", .prepare = prepare_nextest},
          .adapt = read_own_nextest_report};
}

}  // namespace holdfast::checks::flake
