// Adding to the user's command: an adapter's words, and a condition's surroundings.
#include <algorithm>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/process/cpus.hpp"
#include "engine/testing/run/test_command.hpp"

namespace holdfast::checks::flake {
namespace {

/// The words before any "--", and those after it.
std::pair<Words, Words> split_at_dashes(const Words& words) {
  const auto dashes = std::ranges::find(words, "--");
  return {{words.begin(), dashes}, {dashes == words.end() ? dashes : dashes + 1, words.end()}};
}

std::string with_words_in_script(std::string_view script, const Words& words, const RunnerAdapter& runner) {
  if (contains(script, "\"$@\"")) return replace_all(script, "\"$@\"", shell_join(words));
  std::string line = std::string(trim(script)) + " ";
  const auto [own, passed_on] = contains(line, " -- ") && runner.adding.before == "--"
                                    ? split_at_dashes(words)
                                    : std::pair(words, Words{});
  auto at = line.size() - 1;
  if (const auto found = line.find(" " + runner.adding.after + " ");
      !runner.adding.after.empty() && found != std::string::npos) {
    at = found + 1 + runner.adding.after.size();
  } else if (!runner.adding.before.empty() && !runner.launch.in_script) {
    at = std::min(at, line.find(" " + runner.adding.before + " "));
  }
  return std::string(trim(line.insert(at, " " + shell_join(own)) + shell_join(passed_on)));
}

void wrap(Words& argv, std::string_view script) {
  argv.insert(argv.begin(), {"sh", "-c", std::string(script), "sh"});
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
    if (simple && simple->env.contains(runner.adding.options_variable))
      inherited = simple->env.at(runner.adding.options_variable);
    for (const auto& [name, value] : common.env) {
      if (contains(script, "$" + name) || contains(script, "${" + name)) inherited += " " + value;
    }
  }
  if (const auto own = common.env.find(runner.adding.options_variable); own != common.env.end())
    inherited += " " + own->second;
  if (runner.launch.in_script)
    words.insert(words.end(), runner.launch.words.begin(), runner.launch.words.end());
  static const Regex option(R"((?:^|[\s'"=])(-[^\s'"]+))");
  for (const auto& match : option.find_all(inherited)) words.emplace_back(match[1]);
  return words;
}

void add_words(Words& words, const Words& more) {
  const auto [own, passed_on] = split_at_dashes(more);
  words.insert(std::ranges::find(words, "--"), own.begin(), own.end());
  if (!passed_on.empty() && std::ranges::count(words, "--") == 0) words.emplace_back("--");
  words.insert(words.end(), passed_on.begin(), passed_on.end());
}

Words with_words(Words argv, Words words, const RunnerAdapter& runner) {
  if (words.empty()) return argv;
  argv = ready_for_words(std::move(argv));
  words.insert(words.begin(), runner.launch.lead.begin(), runner.launch.lead.end());
  // A script that is given arguments of its own passes the words on with them.
  const auto index = script_index(argv);
  if (index && (*index + 1 == argv.size() || !contains(argv[*index], "\"$@\""))) {
    argv[*index] = with_words_in_script(argv[*index], words, runner);
    return argv;
  }
  const auto find = [&](const std::string& word) {
    return word.empty() || runner.launch.in_script ? argv.end() : std::ranges::find(argv, word);
  };
  const auto after = find(runner.adding.after);
  if (runner.adding.before == "--" && !runner.launch.in_script) {
    add_words(argv, words);
  } else {
    argv.insert(after != argv.end() ? after + 1 : find(runner.adding.before), words.begin(), words.end());
  }
  return argv;
}

/// The loops share the run's process group, and also end by themselves once it is gone.
void starve(Words& argv, int cpu) {
  wrap(argv,
       R"(for i in 1 2 3 4 5 6 7 8; do (while kill -0 $$; do :; done &) >/dev/null 2>&1; done; exec "$@")");
  const Words pinning = process::pinning_words(cpu);
  argv.insert(argv.begin(), pinning.begin(), pinning.end());
}

void precede(Words& argv) { wrap(argv, R"("$@" >/dev/null 2>&1; exec "$@")"); }

/// Only the last copy is the sample. If any of them could fail it, a coin flip would seem to mind company.
void accompany(Words& argv, const std::string& start_others) {
  wrap(argv, fmt::format(R"({{ {} }} >/dev/null 2>&1; "$@"; s=$?; wait; exit $s)", start_others));
}

std::string assignments(const std::map<std::string, std::string>& env) {
  std::string text;
  for (const auto& [name, value] : env) text += fmt::format("{}={} ", name, shell_quote(value));
  return text;
}

}  // namespace holdfast::checks::flake
