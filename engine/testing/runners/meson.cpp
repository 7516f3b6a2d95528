#include "engine/testing/runners/runner.hpp"

namespace holdfast::checks::flake {
namespace {

/// Its report has "PROJECT:SUITES / NAME", or in later versions "SUITES - PROJECT:NAME". For a program that
/// reports tests of its own, that ends their class.
Words select_meson(const Tests& tests) {
  static const Regex decorated(R"(^(?:.*? / |[^:]*:)(.*)$)");
  std::set<std::string> names;
  for (const auto& test : tests) {
    const std::string& whole = decorated.found_in(test.group) ? test.group : test.name;
    const auto match = decorated.find(whole);
    names.emplace(match.empty() ? whole : match[1]);
  }
  return {names.begin(), names.end()};
}

void find_meson_report(RunnerAdapter& runner, const Spec& /*spec*/, const std::filesystem::path& /*cwd*/) {
  Words words = runner.launch.words;
  std::string folder = take_option(words, "-C");
  for (const auto& word : words) {
    if (word.starts_with("-C")) folder = word.substr(2);
  }
  runner.reporting.files =
      std::filesystem::path(runner.launch.is_direct ? folder : "**") / "meson-logs/*.junit.xml";
}

}  // namespace

RunnerAdapter meson_runner() {
  return {.name = "meson",
          .recognises = command_like("meson test"),
          .workers = {.off = {{"--num-processes=1"}}},
          .selection = {.words = select_meson},
          .syntax = {R"((?:^|/)meson\.build$)", R"((?m)^[ \t]*test\s*\(\s*'([^']*)')"},
          .adapt = find_meson_report};
}

}  // namespace holdfast::checks::flake
