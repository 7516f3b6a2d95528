#include <algorithm>

#include <fmt/format.h>

#include "engine/base/json.hpp"
#include "engine/base/text.hpp"
#include "engine/checks/flake/runners/runner.hpp"
#include "engine/store/files.hpp"

namespace holdfast::checks::flake {
namespace {

constexpr std::string_view tool_config = "--tool-config-file=holdfast:";

bool is_nextest(const Words& command, const std::filesystem::path& /*cwd*/) {
  return program_name(command).starts_with("cargo") && contains(join(command, " ") + " ", " nextest run ");
}

Words select_nextest(const Tests& tests) {
  Words sets;
  for (const auto& test : tests) {
    sets.push_back(fmt::format("(binary_id(={}) & test(={}))", backslashed(test.group, "\\),"),
                               backslashed(test.name, "\\),")));
  }
  return {"-E", join(sets, " | ")};
}

void narrow_nextest(Words& command, const Tests& /*tests*/) {
  for (const auto* flag : {"-E", "--filterset", "--filter-expr", "--partition"}) take_option(command, flag);
}

testreports::Report read_nextest_list(std::string_view out) {
  static const Regex row(R"((?m)^(\S+) (\S.*)$)");
  testreports::Report list;
  for (const auto& match : row.find_all(out)) {
    const std::string group(match[1]), name(match[2]);
    list.cases.push_back({.id = (group + ".").append(name), .name = name, .group = group});
  }
  return list;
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

}  // namespace

RunnerAdapter nextest_runner() {
  return {.name = "nextest",
          .recognises = is_nextest,
          .report = {{std::string(tool_config) + "$HOLDFAST_REPORT.toml"}},
          .keep_going = {{"--no-fail-fast"}, {"--no-fail-fast", "--fail-fast", "--max-fail"}},
          .shard = {{"--partition=hash:$HOLDFAST_SHARD/$HOLDFAST_SHARDS"},
                    {"--partition"},
                    {{"NEXTEST_NO_TESTS", "pass"}}},
          .list = {{"--message-format=oneline"}},
          .read_list = read_nextest_list,
          .failure_code = 100,
          .select = select_nextest,
          .narrow = narrow_nextest,
          .syntax = rust_syntax(),
          .before = "--",
          .prepare = prepare_nextest};
}

}  // namespace holdfast::checks::flake
