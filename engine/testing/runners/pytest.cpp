#include <algorithm>
#include <array>

#include "engine/base/text.hpp"
#include "engine/store/files.hpp"
#include "engine/testing/runners/runner.hpp"

namespace holdfast::checks::flake {
namespace {

/// Gives pytest the --holdfast-* options.
constexpr std::string_view pytest_plugin =
#include <quoted/holdfast_pytest.py.inc>
    ;

bool is_pytest(const Words& command, const std::filesystem::path& /*cwd*/) { return starts_pytest(command); }

Words select_pytest(const Tests& tests) {
  Words words;
  for (const auto& test : tests) words.push_back("--holdfast-only=" + test.group + "." + test.name);
  return words;
}

void load_pytest_plugin(Words& added, process::Command& command, const std::filesystem::path& helpers) {
  if (std::ranges::none_of(added, [](const auto& word) { return word.starts_with("--holdfast-"); })) return;
  added.insert(added.begin(), {"-p", "holdfast_pytest"});
  add_to_python_path(command, helpers);
}

/// pytest's JUnit calls a test skipped if one of its subtests was.
bool uses_subtests(const std::filesystem::path& cwd) {
  static const Regex subtest(R"(\bsubtests\.test\(|\.subTest\()");
  const auto has_one = [&](const char* pattern) {
    return std::ranges::any_of(store::glob_files(cwd, pattern),
                               [](const auto& file) { return subtest.found_in(settings_in(file)); });
  };
  return std::ranges::any_of(std::array{"*test*.py", "test*/**/*test*.py", "*/tests/**/*test*.py"}, has_one);
}

void fit_pytest(RunnerAdapter& runner, const Spec& spec, const std::filesystem::path& cwd) {
  Words words = runner.launch.words;
  std::string settings = variable_of(spec, runner.adding.options_variable) + "\n" +
                         settings_in(cwd / (take_option(words, "-c") + take_option(words, "--config-file")));
  for (const char* name :
       {"pytest.toml", "pytest.ini", ".pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg"})
    settings += settings_in(cwd / name);
  // pytest writes one JUnit file, so where the project asks for its own, the plugin writes ours.
  static const Regex own_report(R"((?m)^[^#;\n]*--junit-?xml\b)");
  if (own_report.found_in(settings + join(words, " ")) || (runner.launch.is_direct && uses_subtests(cwd)))
    runner.reporting.ask = {{"--holdfast-junit=$HOLDFAST_REPORT"}};
  static const Regex duplicates(R"(--keep-duplicates|--dist[ =]each)");
  runner.reporting.has_no_namesakes = !duplicates.found_in(settings + join(runner.launch.words, " "));
  static const Regex workers(R"([\s"'](?:-n|--numprocesses)[\s"',=]*(?:[1-9]|auto|logical))");
  if (workers.found_in(settings + join(runner.launch.words, " ")))
    runner.workers.off = {{"--holdfast-serial"}};
}

}  // namespace

RunnerAdapter pytest_runner() {
  return {
      .name = "pytest",
      .recognises = is_pytest,
      .reporting = {.ask = {{"--junitxml=$HOLDFAST_REPORT"}, {"--junitxml", "--junit-xml"}},
                    .failure_code = 1},
      .order = {.shuffle = {{"--holdfast-shuffle=$HOLDFAST_SEED"}},
                .seed = {{"--holdfast-seed=$HOLDFAST_SEED"}}},
      .repeating = {.ask = {{"--holdfast-twice"}}},
      .keep_going = {{"--maxfail=0"}},
      .shard = {{"--holdfast-shard=$HOLDFAST_SHARD/$HOLDFAST_SHARDS"}},
      .listing = {.ask = {{"--holdfast-list"}}, .read = rows_like(R"((?m)^holdfast lists\t(.*?)\t(.*)$)")},
      .selection = {.words = select_pytest},
      .helper = {"holdfast_pytest.py", pytest_plugin},
      .syntax = python_syntax(),
      .adding = {.options_variable = "PYTEST_ADDOPTS", .before = "--", .prepare = load_pytest_plugin},
      .adapt = fit_pytest};
}

}  // namespace holdfast::checks::flake
