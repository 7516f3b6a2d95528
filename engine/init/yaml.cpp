#include <fmt/format.h>

#include "engine/base/json.hpp"
#include "engine/base/text.hpp"
#include "engine/init/suites.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::gate::init {
namespace {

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

}  // namespace

std::string yaml_command(const Suite& suite) {
  std::string text;
  if (!suite.cwd.empty()) text += fmt::format("    cwd: {}\n", yaml_word(suite.cwd));
  std::vector<std::string> env;
  env.reserve(suite.env.size());
  for (const auto& [variable, value] : suite.env)
    env.push_back(fmt::format("{}: {}", variable, yaml_word(value)));
  if (!env.empty()) text += fmt::format("    env: {{ {} }}\n", join(env, ", "));
  if (!suite.setup.empty()) text += fmt::format("    setup: {}\n", yaml_setup(suite.setup));
  if (suite.run == process::shell(suite.run.back()))
    return text + fmt::format("    run: {}\n", Json(suite.run.back()).dump());
  std::vector<std::string> run;
  run.reserve(suite.run.size());
  for (const auto& word : suite.run) run.push_back(yaml_word(word));
  return text + fmt::format("    run: [{}]\n", join(run, ", "));
}

}  // namespace holdfast::gate::init
