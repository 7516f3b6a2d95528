#include <fmt/format.h>

#include "cli/command.hpp"
#include "engine/base/text.hpp"
#include "engine/report/terminal/terminal.hpp"

namespace holdfast::cli {

std::string spelling(const Option& option) {
  return fmt::format("{}--{}{}{}", option.letter != 0 ? fmt::format("-{}, ", option.letter) : "", option.name,
                     option.value.empty() ? "" : " ", option.value);
}

std::string explanation(const Option& option) {
  return option.help + (option.repeatable && !contains(option.help, "repeatable") ? " (repeatable)" : "");
}

std::string synopsis(const Command& command) {
  return std::string(trim(fmt::format("holdfast {} [OPTIONS] {}", command.name, command.usage)));
}

std::string general_help() {
  std::string groups;
  for (const auto& group : command_groups()) {
    groups += group.job + ":\n";
    for (const auto& command : group.commands)
      groups += fmt::format("  {:<10}  {}\n", command.name, command.summary);
    groups += '\n';
  }
  return fmt::format(
      "holdfast fails CI when a benchmark slows down, a test is flaky, or a recorded result changes.\n\n"
      "Usage: holdfast COMMAND [OPTIONS]\n\n{}"
      "Exit codes: 0 held or inconclusive, 1 broken, 2 usage or configuration error, 3 untrusted (`repeat` "
      "swaps 2 and "
      "3).\n\n"
      "Examples:\n  holdfast hunt --times 20 -- make test\n  holdfast init && holdfast check\n\n"
      "`holdfast COMMAND --help` gives a command's options, and `holdfast --version` the version.\n",
      groups);
}

std::string command_help(const Command& command) {
  std::vector<std::vector<std::string>> rows;
  for (const auto& option : all_options(command)) {
    rows.push_back({(option.letter != 0 ? "" : "    ") + spelling(option), explanation(option)});
  }
  const std::string alias = command.alias.empty() ? "" : fmt::format("Alias: holdfast {}\n", command.alias);
  return fmt::format("holdfast {}: {}\n\nUsage: {}\n{}\nOptions:\n{}\n{}:\n  {}\n", command.name,
                     command.summary, synopsis(command), alias, writers::align_columns(rows, "  "),
                     command.examples.size() == 1 ? "Example" : "Examples", join(command.examples, "\n  "));
}

}  // namespace holdfast::cli
