
#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "engine/base/json.hpp"
#include "engine/base/text.hpp"
#include "engine/gate/init/suites.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::gate::init {
namespace {

/// Each has a budget of its own, and a gate must answer in minutes.
constexpr std::size_t most_active_suites = 6;

/// A word that YAML reads back as the same string, in a list too. JSON's strings are YAML's.
std::string yaml_word(const std::string& word) {
  static const Regex plain(R"(^(-*[A-Za-z_]|\.)[\w./=+@-]*$)");
  static const Regex special(R"((?i)^(true|false|yes|no|on|off|y|n|null|\.inf|\.nan|\.\d.*)$)");
  return plain.found_in(word) && !special.found_in(word) ? word : Json(word).dump();
}

std::string yaml_setup(const std::vector<std::string>& commands) {
  static const Regex needs_quotes(R"([\n\t]|: | #)");
  const std::string line = join(commands, " && ");
  if (needs_quotes.found_in(line)) return Json(line).dump();
  return commands.size() == 1 ? line : ">-\n      " + join(commands, " &&\n      ");
}

std::string yaml_check(const std::string& name, const Suite& suite) {
  std::string text = fmt::format("  {}:\n    kind: bench                 # {}, against the base commit\n",
                                 name, suite.harness);
  if (!suite.cwd.empty()) text += fmt::format("    cwd: {}\n", yaml_word(suite.cwd));
  std::vector<std::string> env;
  for (const auto& [variable, value] : suite.env)
    env.push_back(fmt::format("{}: {}", variable, yaml_word(value)));
  if (!env.empty()) text += fmt::format("    env: {{ {} }}\n", join(env, ", "));
  if (!suite.setup.empty()) text += fmt::format("    setup: {}\n", yaml_setup(suite.setup));
  std::vector<std::string> run;
  for (const auto& word : suite.run) run.push_back(yaml_word(word));
  return text +
         fmt::format(
             "    run: [{}]\n"
             "    hold:                       # fails if 5% worse is shown, or 20% cannot be ruled out\n"
             "      \"*\": {{ regress: 5%, rule_out: 20% }}\n"
             "    budget: {:<19} # at most; it ends when all is decided\n",
             join(run, ", "), suite.budget);
}

std::string commented_out(const std::string& yaml) {
  std::string text;
  for (const auto line : split_lines(yaml)) text += fmt::format("  # {}\n", line.substr(2));
  return text;
}

std::string unused_name(const std::string& label, std::set<std::string>& taken) {
  static const Regex unfit(R"([^A-Za-z0-9_.+-]+)");
  const std::string stem = "speed-" + unfit.replace_all(label, "-").substr(0, 50);
  std::string name = stem;
  for (int count = 2; !taken.insert(name).second; ++count) name = fmt::format("{}-{}", stem, count);
  return name;
}

}  // namespace

void add_bench_checks(const Files& files, InitialConfig& initial) {
  const Sources sources(files);
  Found found;
  for (const auto find : {find_cmake, find_cargo, find_go, find_pytest, find_npm}) find(sources, found);
  // If not all can be active, programs that are mostly tests give way.
  std::stable_partition(found.suites.begin(), found.suites.end(),
                        [](const Suite& suite) { return !contains(lower(suite.label), "test"); });
  initial.notes = found.notes;
  std::set<std::string> taken;
  for (const auto& suite : found.suites) {
    const std::string name = found.suites.size() == 1 ? "speed" : unused_name(suite.label, taken);
    const bool active = initial.benchmarks.size() < most_active_suites;
    initial.yaml += (active ? yaml_check(name, suite) : commented_out(yaml_check(name, suite))) + "\n";
    const std::string where = suite.cwd.empty() ? "" : ", in " + suite.cwd;
    if (active) initial.benchmarks.push_back({name, suite.harness, shell_join(suite.run) + where});
  }
  if (found.suites.size() > most_active_suites) {
    initial.notes.push_back(
        fmt::format("to keep the gate short, {} only written as a comment",
                    plural(found.suites.size() - most_active_suites, "more suite") +
                        (found.suites.size() == most_active_suites + 1 ? " is" : " are")));
  }
}

}  // namespace holdfast::gate::init
