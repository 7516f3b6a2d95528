#include <holdfast/checks/flake/presets.hpp>

#include <algorithm>

#include <holdfast/base/regex.hpp>
#include <holdfast/base/text.hpp>
#include <holdfast/checks/flake/selection.hpp>
#include <holdfast/process/system.hpp>

namespace holdfast::checks::flake {
namespace {

std::vector<Preset> presets() {
  return {
      {.name = "googletest",
       .report = {{"--gtest_output=xml:$HOLDFAST_REPORT"}, {"--gtest_output"}},
       .shuffle = {{"--gtest_shuffle"}, {"--gtest_shuffle"}},
       .seed = {{"--gtest_random_seed=$HOLDFAST_SEED"}, {"--gtest_random_seed"}},
       .shuffle_takes_seed = true,
       .failure_code = 1,
       .shuffle_notice = "Randomizing tests' orders",
       .select = select_googletest},
      {.name = "catch2",
       .report = {{"--reporter", "junit", "--out", "$HOLDFAST_REPORT"}, {"--reporter", "-r", "--out", "-o"}},
       .shuffle = {{"--order", "rand"}, {"--order"}},
       // From version 3.9 on it shuffles unless it is told not to.
       .own_order = {{"--order", "decl"}, {"--order"}},
       .seed = {{"--rng-seed", "$HOLDFAST_SEED"}, {"--rng-seed"}},
       .shuffle_takes_seed = true,
       .select = select_catch2,
       .narrow = narrow_catch2},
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
       .options_variable = "PYTEST_ADDOPTS",
       .helper = pytest_plugin(),
       .select = select_pytest,
       .before = "--"},
      {.name = "go",
       .always = {{"-count=1"}, {"-count", "--count", "-test.count"}},
       .report = {{"-json"}, {"-json", "--json"}},
       .shuffle = {{"-shuffle=$HOLDFAST_SEED"}, {"-shuffle", "--shuffle", "-test.shuffle"}},
       .options_variable = "GOFLAGS",
       .select = select_go,
       .narrow = narrow_go,
       .before = "-args"},
      {.name = "node",
       .report = {{"--test-reporter=tap"}, {"--test-reporter"}},
       .shuffle = {{"--require=$HOLDFAST_HELPERS/holdfast_node.cjs"}, {"--test-random"}},
       .seed = {{"--random-seed=$HOLDFAST_SEED"}, {"--random-seed"}},
       .failure_code = 1,
       .options_variable = "NODE_OPTIONS",
       .helper = node_preload(),
       .select = select_node,
       .narrow = narrow_node,
       .after = "--test"},
  };
}

Preset from_template(const Template& words) {
  Preset preset{.name = "template", .report = {words.report}, .shuffle = {words.shuffle}};
  if (words.select.empty()) return preset;
  preset.select = [select = words.select](const Tests& tests) { return select_by_template(select, tests); };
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
  const auto index = script_index(argv);
  if (!index) return argv;
  const auto script = trim(argv[*index]);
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
    preset.is_direct = spec.runner.empty() || detect(spec.common.run, cwd) == name;
    if (!preset.is_direct) preset.failure_code.reset();
    if (name == "ctest") offer_ctest_seed(preset, spec.common.run, cwd);
    // Its shuffle reaches into the runner's internals, which a mere guess at the runner does not warrant.
    if (name == "node") preset.shuffles_unasked = !spec.runner.empty();
    return std::move(preset);
  }
  return std::nullopt;
}

Words options_given(const Common& common, const Preset& preset) {
  Words words = common.run;
  std::string inherited;
  const auto index = script_index(words);
  if (index) {
    const std::string script = words[*index];
    const auto simple = simple_command({"sh", "-c", script});
    words = simple ? simple->words : Words{};
    if (!simple) inherited = script;
    if (simple && simple->env.contains(preset.options_variable))
      inherited = simple->env.at(preset.options_variable);
    for (const auto& [name, value] : common.env) {
      if (contains(script, "$" + name) || contains(script, "${" + name)) inherited += " " + value;
    }
  }
  if (const auto own = common.env.find(preset.options_variable); own != common.env.end())
    inherited += " " + own->second;
  static const Regex option(R"((?:^|[\s'"=])(-[^\s'"]+))");
  for (const auto& match : option.find_all(inherited)) words.emplace_back(match[1]);
  return words;
}

Words with_words(Words argv, const Words& words, const Preset& preset) {
  if (words.empty()) return argv;
  // A script that is given arguments of its own passes the words on with them.
  const auto index = script_index(argv);
  if (index && (*index + 1 == argv.size() || !contains(argv[*index], "\"$@\""))) {
    argv[*index] = with_words_in_script(argv[*index], words, preset);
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
