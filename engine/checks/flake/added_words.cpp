// Adding an adapter's words to the user's command.
#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/checks/flake/test_command.hpp"

namespace holdfast::checks::flake {
namespace {

std::string with_words_in_script(std::string_view script, const Words& words, const RunnerAdapter& runner) {
  const std::string added = shell_join(words);
  if (contains(script, "\"$@\"")) return replace_all(script, "\"$@\"", added);
  std::string line = std::string(trim(script)) + " ";
  auto at = line.size() - 1;
  if (const auto found = line.find(" " + runner.after + " ");
      !runner.after.empty() && found != std::string::npos) {
    at = found + 1 + runner.after.size();
  } else if (!runner.before.empty()) {
    at = std::min(at, line.find(" " + runner.before + " "));
  }
  return std::string(trim(line.insert(at, " " + added)));
}

}  // namespace

Words options_given(const CheckConfig& common, const RunnerAdapter& runner) {
  Words words = common.run;
  std::string inherited;
  const auto index = script_index(words);
  if (index) {
    const std::string script = words[*index];
    const auto simple = simple_command({"sh", "-c", script});
    words = simple ? simple->words : Words{};
    if (!simple) inherited = script;
    if (simple && simple->env.contains(runner.options_variable))
      inherited = simple->env.at(runner.options_variable);
    for (const auto& [name, value] : common.env) {
      if (contains(script, "$" + name) || contains(script, "${" + name)) inherited += " " + value;
    }
  }
  if (const auto own = common.env.find(runner.options_variable); own != common.env.end())
    inherited += " " + own->second;
  static const Regex option(R"((?:^|[\s'"=])(-[^\s'"]+))");
  for (const auto& match : option.find_all(inherited)) words.emplace_back(match[1]);
  return words;
}

Words with_words(Words argv, const Words& words, const RunnerAdapter& runner) {
  if (words.empty()) return argv;
  // A script that is given arguments of its own passes the words on with them.
  const auto index = script_index(argv);
  if (index && (*index + 1 == argv.size() || !contains(argv[*index], "\"$@\""))) {
    argv[*index] = with_words_in_script(argv[*index], words, runner);
    return argv;
  }
  const auto find = [&](const std::string& word) {
    return word.empty() ? argv.end() : std::ranges::find(argv, word);
  };
  const auto after = find(runner.after);
  argv.insert(after != argv.end() ? after + 1 : find(runner.before), words.begin(), words.end());
  return argv;
}

}  // namespace holdfast::checks::flake
