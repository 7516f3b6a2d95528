#include "engine/base/text.hpp"
#include "engine/testing/reports/formats.hpp"
#include "engine/testing/runners/runner.hpp"

namespace holdfast::checks::flake {
namespace {

constexpr std::string_view libtest_shuffler =
#include <quoted/holdfast_libtest.sh.inc>
    ;

/// rustdoc splits its arguments at spaces, so a documentation test, "file - item", goes by a part of its
/// name.
Words select_cargo(const Tests& tests) {
  std::set<std::string> filters;
  bool is_exact = true;
  for (const auto& test : tests) {
    const auto words = split(test.name, ' ');
    is_exact &= words.size() == 1;
    filters.emplace(words.size() > 2 ? words[2] : words[0]);
  }
  Words selection{"--"};
  selection.insert(selection.end(), filters.begin(), filters.end());
  if (is_exact) selection.emplace_back("--exact");
  return selection;
}

void narrow_cargo(Words& command, const Tests& /*tests*/) { std::erase(command, "--exact"); }

void name_quiet_tests(RunnerAdapter& runner, const Spec& /*spec*/, const std::filesystem::path& /*cwd*/) {
  if (has_flag(runner.launch.words, "-q") || has_flag(runner.launch.words, "--quiet"))
    runner.always = {{"--", "--format=pretty"}, {"--format"}};
}

}  // namespace

RunnerAdapter cargo_runner() {
  return {.name = "cargo",
          .recognises = command_like(R"(cargo (?:\+\S* )?(?:test|t))"),
          .reporting =
              {// Only stderr says which program each test is in.
               .merges_streams = true},
          .order =
              {.shuffle =
                   {{"--config",
                     R"toml(target."cfg(all())".runner=["sh","$HOLDFAST_HELPERS/holdfast_libtest.sh"])toml"}},
               .shuffles_unasked = false},
          .workers = {.off = {.unless = {"--test-threads"}, .env = {{"RUST_TEST_THREADS", "1"}}}},
          .keep_going = {{"--no-fail-fast"}, {"--no-fail-fast"}},
          .listing = {.ask = {{"--", "--list"}}, .read = testreports::read_libtest_list},
          .selection = {.words = select_cargo, .narrow = narrow_cargo},
          .helper = {"holdfast_libtest.sh", libtest_shuffler},
          .syntax = rust_syntax(),
          .adding = {.before = "--"},
          .adapt = name_quiet_tests};
}

}  // namespace holdfast::checks::flake
