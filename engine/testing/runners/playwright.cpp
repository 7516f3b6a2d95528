#include "engine/base/text.hpp"
#include "engine/testing/runners/runner.hpp"

namespace holdfast::checks::flake {
namespace {

constexpr std::string_view playwright_helper =
#include <quoted/holdfast_playwright.cjs.inc>
    ;

/// It matches the project, the file, the titles and the tags, joined by spaces.
Words select_playwright(const Tests& tests) {
  const std::string titles = exact_pattern(names_of(tests));
  return {
      "--grep= " +
          replace_all(titles.substr(1, titles.size() - 2), testreports::suite_separator, R"((?: @\S+)* )") +
          R"((?: @\S+)*$)",
      "--retries=0"};
}

/// A list, or a run of a few tests, must not replace the whole run's reports and traces.
void spare_playwright_files(Words& added, process::Command& /*command*/,
                            const std::filesystem::path& helpers) {
  if (has_flag(added, "--grep") || has_flag(added, "--list"))
    added.insert(added.end(), {"--reporter=line", "--output=" + (helpers / "traces").string()});
}

}  // namespace

RunnerAdapter playwright_runner() {
  // A --reporter would replace those that are configured, and this variable adds one.
  return {.name = "playwright",
          .recognises = command_like("playwright test"),
          .reporting = {.ask = {.env = {{"PW_TEST_REPORTER", "$HOLDFAST_HELPERS/holdfast_playwright.cjs"},
                                        {"HOLDFAST_RESULTS", "$HOLDFAST_REPORT"}}}},
          .workers = {.off = {{"--workers=1"}}},
          .keep_going = {{"--max-failures=0"}, {"--max-failures", "-x"}},
          .shard = {{"--shard=$HOLDFAST_SHARD/$HOLDFAST_SHARDS", "--pass-with-no-tests"}, {"--shard"}},
          .listing = {.ask = {{"--list"}}},
          .selection = {.words = select_playwright, .narrow = without_options({"-g", "--grep", "--shard"})},
          .helper = {"holdfast_playwright.cjs", playwright_helper},
          .syntax = javascript_syntax(),
          .adding = {.prepare = spare_playwright_files}};
}

}  // namespace holdfast::checks::flake
