#include <algorithm>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "cli/command.hpp"
#include "cli/console/outputs.hpp"
#include "engine/base/text.hpp"

namespace holdfast::cli {
namespace {

[[noreturn]] void misuse(const Command& command, const std::string& problem) {
  throw Error(fmt::format("{}\nusage: holdfast {} [OPTIONS] {}  (see `holdfast {} --help`)", problem,
                          command.name, command.usage, command.name));
}

void refuse_unknown_option(const Command& command, const std::string& word) {
  if (!word.starts_with('-') || word == "-") return;
  std::vector<std::string> names;
  for (const auto& option : all_options(command)) names.push_back("--" + option.name);
  const std::string given = word.substr(0, word.find('='));
  std::string close = nearest(given, names);
  for (const auto& option : command.options) close = given == "--" + option.key ? "--" + option.name : close;
  misuse(command, fmt::format("unknown option {}{}", word,
                              close.empty() ? "" : fmt::format(". Did you mean {}?", close)));
}

/// Fills in `arguments.options`, and returns the words that are no options.
std::vector<std::string> read_options(const Command& command, std::vector<std::string> words,
                                      bool stop_at_first_other, Arguments& arguments) {
  CLI::App app;
  app.set_help_flag();
  app.allow_extras();
  app.prefix_command(stop_at_first_other);
  const auto options = all_options(command);
  for (const auto& option : options) {
    const std::string names =
        option.letter != 0 ? fmt::format("-{},--{}", option.letter, option.name) : "--" + option.name;
    if (option.value.empty()) {
      app.add_flag(names)->disable_flag_override();
    } else {
      app.add_option(names)->take_all();
    }
  }
  std::ranges::reverse(words);
  try {
    app.parse(words);
  } catch (const CLI::ParseError& error) {
    misuse(command, error.what());
  }
  for (const auto& option : options) {
    const auto& values = app.get_option("--" + option.name)->results();
    if (values.size() > 1 && !option.repeatable && !option.value.empty())
      misuse(command, fmt::format("--{} is given more than once", option.name));
    if (values.empty()) continue;
    arguments.options[option.name] = values;
    arguments.option_by_key[option.key] = option.name;
  }
  return app.remaining();
}

}  // namespace

std::vector<Option> all_options(const Command& command) {
  std::vector<Option> options = command.options;
  const auto add = [&](const Option& shared) {
    const auto same_name = [&](const Option& own) { return own.name == shared.name; };
    if (std::ranges::none_of(options, same_name)) options.push_back(shared);
  };
  if (command.reports) {
    for (const auto& option : report_options()) add(option);
  }
  add({"help", "", "show this help", 'h'});
  return options;
}

Arguments parse_arguments(const Command& command, const std::vector<std::string>& words) {
  Arguments arguments{.command = command.name};
  const auto divider = std::ranges::find(words, "--");
  const bool divider_optional = command.takes_argv && command.most_operands == 0;
  auto others = read_options(command, {words.begin(), divider}, divider_optional, arguments);
  if (arguments.has("help")) return arguments;

  if (divider_optional && !others.empty()) {
    refuse_unknown_option(command, others.front());
    arguments.argv = std::move(others);
    arguments.argv.insert(arguments.argv.end(), divider, words.end());
    return arguments;
  }
  for (const auto& word : others) refuse_unknown_option(command, word);
  arguments.operands = std::move(others);
  auto& after_divider = command.takes_argv ? arguments.argv : arguments.operands;
  if (divider != words.end()) after_divider.insert(after_divider.end(), divider + 1, words.end());
  if (arguments.operands.size() < command.least_operands) misuse(command, "an argument is missing");
  if (arguments.operands.size() > command.most_operands)
    misuse(command, fmt::format("unexpected argument '{}'", arguments.operands[command.most_operands]));
  return arguments;
}

}  // namespace holdfast::cli
