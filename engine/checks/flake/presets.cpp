#include <holdfast/checks/flake/presets.hpp>

#include <algorithm>
#include <set>

#include <holdfast/base/regex.hpp>
#include <holdfast/base/text.hpp>
#include <holdfast/process/system.hpp>
#include <holdfast/testreports/report.hpp>

namespace holdfast::checks::flake {
namespace {

using Tests = std::vector<TestName>;

std::set<std::string> names_of(const Tests& tests) {
  std::set<std::string> names;
  for (const auto& test : tests) names.insert(test.name);
  return names;
}

Words select_googletest(const Tests& tests) {
  Words names;
  for (const auto& test : tests) names.push_back(test.group + "." + test.name);
  return {"--gtest_filter=" + join(names, ":")};
}

/// A section is reported as "case/section", and a case's own name may hold a slash too.
Words select_catch2(const Tests& tests) {
  std::set<std::string> names = names_of(tests);
  for (const auto& test : tests) {
    for (auto at = test.name.find('/'); at != std::string::npos; at = test.name.find('/', at + 1)) {
      names.insert(test.name.substr(0, at));
    }
  }
  Words escaped;
  for (const auto& name : names) escaped.push_back(backslashed(name, R"(\,[]*~")"));
  return {join(escaped, ",")};
}

Words select_ctest(const Tests& tests) { return {"-R", exact_pattern(names_of(tests))}; }

Words select_pytest(const Tests& tests) {
  Words words;
  for (const auto& test : tests) words.push_back("--holdfast-only=" + test.group + "." + test.name);
  return words;
}

Words select_go(const Tests& tests) {
  std::set<std::string> names;
  for (const auto& test : tests) names.insert(test.name.substr(0, test.name.find('/')));
  return {"-run=" + exact_pattern(names)};
}

/// A subtest runs only if the tests around it match too.
Words select_node(const Tests& tests) {
  std::set<std::string> names = names_of(tests);
  for (const auto& test : tests) {
    const std::string path = replace_all(test.id, testreports::suite_separator, "\n");
    for (const auto name : split(path, '\n')) names.emplace(name);
  }
  return {"--test-name-pattern=" + exact_pattern(names)};
}

std::vector<Preset> presets() {
  return {
      {.name = "googletest",
       .report = {{"--gtest_output=xml:$HOLDFAST_REPORT"}, {"--gtest_output"}},
       .shuffle = {{"--gtest_shuffle"}, {"--gtest_shuffle"}},
       .seed = {{"--gtest_random_seed=$HOLDFAST_SEED"}, {"--gtest_random_seed"}},
       .shuffle_takes_seed = true,
       .failure_code = 1,
       .select = select_googletest},
      {.name = "catch2",
       .report = {{"--reporter", "junit", "--out", "$HOLDFAST_REPORT"},
                  {"--reporter", " -r", "--out", " -o"}},
       .shuffle = {{"--order", "rand"}, {"--order"}},
       .seed = {{"--rng-seed", "$HOLDFAST_SEED"}, {"--rng-seed"}},
       .shuffle_takes_seed = true,
       .select = select_catch2},
      {.name = "ctest",
       .report = {{"--output-junit", "$HOLDFAST_REPORT"}, {"--output-junit"}},
       .shuffle = {{"--schedule-random"}, {"--schedule-random"}},
       .replays_order = false,
       .shuffles_unasked = false,
       .select = select_ctest},
      {.name = "pytest",
       .report = {{"--junitxml=$HOLDFAST_REPORT"}, {"--junitxml", "--junit-xml"}},
       .shuffle = {{"--holdfast-shuffle=$HOLDFAST_SEED"}},
       .seed = {{"--holdfast-seed=$HOLDFAST_SEED"}},
       .failure_code = 1,
       .helper = pytest_plugin(),
       .select = select_pytest,
       .before = "--"},
      {.name = "go",
       .always = {{"-count=1"}, {" -count"}},
       .report = {{"-json"}, {" -json"}},
       .shuffle = {{"-shuffle=$HOLDFAST_SEED"}, {" -shuffle"}},
       .select = select_go,
       .before = "-args"},
      {.name = "node",
       .report = {{"--test-reporter=tap"}, {"--test-reporter"}},
       .shuffle = {{"--require=$HOLDFAST_HELPERS/holdfast_node.cjs"}, {"--test-random"}},
       .seed = {{"--random-seed=$HOLDFAST_SEED"}, {"--random-seed"}},
       .failure_code = 1,
       .helper = node_preload(),
       .select = select_node,
       .after = "--test"},
  };
}

Preset from_template(const Template& words) {
  Preset preset{.name = "template", .report = {words.report}, .shuffle = {words.shuffle}};
  if (words.select.empty()) return preset;
  preset.select = [select = words.select](const Tests& tests) {
    Words filled;
    if (contains(join(select, " "), "{pattern}")) {
      for (const auto& word : select)
        filled.push_back(replace_all(word, "{pattern}", exact_pattern(names_of(tests))));
      return filled;
    }
    for (const auto& test : tests) {
      for (const auto& word : select) {
        filled.push_back(replace_all(replace_all(replace_all(word, "{class}", test.group), "{id}", test.id),
                                     "{name}", test.name));
      }
    }
    return filled;
  };
  return preset;
}

/// The framework that a program was built with, by its help text or its library's name.
std::string framework_in(const std::filesystem::path& program) {
  // Written with classes, so that a program that links this file does not match.
  static const Regex marks(
      R"(--gtest_list_test[s]|libgtes[t]d?\.so|list all/matching test case[s]|libCatch[2]d?\.so)");
  const std::string mark = text_in_program(program, marks);
  return mark.empty() ? "" : contains(mark, "gtest") ? "googletest" : "catch2";
}

/// The words of a command, or none for a script that does more than run one program.
Words plain_words(const Words& argv) {
  if (!is_shell(argv)) return argv;
  const auto script = trim(argv[2]);
  if (script.find_first_of(";|&<>`(#\n") != std::string_view::npos) return {};
  Words words;
  for (const auto word : split(script, ' ')) {
    if (!word.empty() && !(words.empty() && contains(word, "="))) words.emplace_back(word);
  }
  return words;
}

std::string detect(const Words& argv, const std::filesystem::path& cwd) {
  const Words words = plain_words(argv);
  if (words.empty()) return "";
  const std::string program = std::filesystem::path(words[0]).filename().string();
  const std::string line = join(words, " ") + " ";
  if (program == "ctest") return "ctest";
  if (program == "pytest" || program == "pytest-3" || program == "py.test") return "pytest";
  // An isolated Python would not find the plugin.
  const bool isolated = contains(line, " -I ") || contains(line, " -E ");
  if (program.starts_with("python") && contains(line, " -m pytest ") && !isolated) return "pytest";
  if (program == "go" && words.size() > 1 && words[1] == "test") return "go";
  if (program == "node" && contains(line, " --test ")) return "node";
  return contains(words[0], "/") ? framework_in(cwd / words[0]) : "";
}

/// CTest takes a seed from version 4.1 on.
void offer_ctest_seed(Preset& preset, const Words& argv, const std::filesystem::path& cwd) {
  const Words words = plain_words(argv);
  const bool by_path = !words.empty() && words[0].ends_with("/ctest");
  const auto program = by_path ? cwd / words[0] : process::find_program("ctest").value_or("");
  if (text_in_program(program, Regex("--schedule-random-seed")).empty()) return;
  preset.seed = {{"--schedule-random-seed", "$HOLDFAST_SEED"}, {"--schedule-random-seed"}};
  preset.shuffle_takes_seed = preset.replays_order = preset.shuffles_unasked = true;
}

std::string with_words_in_script(std::string_view script, const Words& words, const Preset& preset) {
  const std::string added = shell_join(words);
  if (contains(script, "\"$@\"")) return replace_all(script, "\"$@\"", added);
  std::string line = std::string(trim(script)) + " ";
  auto at = line.size() - 1;
  if (const auto found = line.find(" " + preset.after + " ");
      !preset.after.empty() && found != std::string::npos) {
    at = found + 1 + preset.after.size();
  } else if (!preset.before.empty()) {
    at = std::min(at, line.find(" " + preset.before + " "));
  }
  return std::string(trim(line.insert(at, " " + added)));
}

}  // namespace

std::vector<std::string> preset_names() {
  Words names;
  for (const auto& preset : presets()) names.push_back(preset.name);
  names.emplace_back("none");
  return names;
}

std::optional<Preset> preset_for(const Spec& spec, const std::filesystem::path& cwd) {
  if (spec.runner_template) return from_template(*spec.runner_template);
  const std::string name = spec.runner.empty() ? detect(spec.common.run, cwd) : spec.runner;
  for (auto& preset : presets()) {
    if (preset.name != name) continue;
    if (!spec.runner.empty() && detect(spec.common.run, cwd) != name) preset.failure_code.reset();
    if (name == "ctest") offer_ctest_seed(preset, spec.common.run, cwd);
    // Its shuffle reaches into the runner's internals, which a mere guess at the runner does not warrant.
    if (name == "node") preset.shuffles_unasked = !spec.runner.empty();
    return std::move(preset);
  }
  return std::nullopt;
}

Words with_words(Words argv, const Words& words, const Preset& preset) {
  if (words.empty()) return argv;
  if (is_shell(argv)) {
    argv[2] = with_words_in_script(argv[2], words, preset);
    return argv;
  }
  const auto find = [&](const std::string& word) {
    return word.empty() ? argv.end() : std::find(argv.begin(), argv.end(), word);
  };
  const auto after = find(preset.after);
  argv.insert(after != argv.end() ? after + 1 : find(preset.before), words.begin(), words.end());
  return argv;
}

}  // namespace holdfast::checks::flake
