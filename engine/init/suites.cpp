// What test checks and benchmark checks both do with a suite.
#include "engine/init/suites.hpp"

#include <fmt/format.h>

#include "engine/base/json.hpp"
#include "engine/base/text.hpp"
#include "engine/process/system.hpp"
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

std::string missing_program(const Suite& suite) {
  std::vector<std::string> lines = suite.setup;
  lines.push_back(suite.run == process::shell(suite.run.back()) ? suite.run.back() : suite.run.front());
  for (const auto& line : lines) {
    std::string program = line.substr(0, line.find(' '));
    // One with a path is the project's own, or is made by an earlier line.
    if (!contains(program, "/") && program != "echo" && !process::find_program(program)) return program;
  }
  return "";
}

std::string needs_program(const std::string& check, const std::string& program) {
  return fmt::format("{} is not installed here, so the check `{}` is only written as a comment", program,
                     check);
}

std::string commented_out(const std::string& yaml) {
  std::string text;
  for (const auto line : split_lines(yaml))
    text += line.empty() ? "\n" : fmt::format("  # {}\n", line.substr(2));
  return text;
}

std::string unused_name(std::string_view prefix, const std::string& label, std::set<std::string>& taken) {
  static const Regex unfit(R"([^A-Za-z0-9_.+-]+)");
  const std::string stem = std::string(prefix) + unfit.replace_all(label, "-").substr(0, 50);
  std::string name = stem;
  for (int count = 2; !taken.insert(name).second; ++count) name = fmt::format("{}-{}", stem, count);
  return name;
}

std::string yaml_command(const Suite& suite) {
  std::string text;
  if (!suite.cwd.empty()) text += fmt::format("    cwd: {}\n", yaml_word(suite.cwd));
  if (suite.sets_up_at_top && !suite.cwd.empty() && !suite.setup.empty()) text += "    setup_cwd: .\n";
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
