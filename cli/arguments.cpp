#include <algorithm>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "cli/command.hpp"
#include "cli/console/outputs.hpp"
#include "engine/base/integer.hpp"
#include "engine/base/text.hpp"
#include <holdfast/numbers/units.hpp>

namespace holdfast::cli {
namespace {

template <typename T>
T value_of_option(const std::string& name, Result<T> parsed) {
  if (!parsed) throw Error(fmt::format("--{}: {}", name, parsed.error()));
  return std::move(*parsed);
}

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
  for (const auto& shared : command.reports ? report_options() : std::vector<Option>{}) {
    if (std::ranges::count(options, shared.name, &Option::name) == 0) options.push_back(shared);
  }
  options.push_back({"help", "", "show this help", 'h'});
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

std::optional<std::string> Arguments::text(const std::string& name) const {
  if (!has(name)) return std::nullopt;
  return options.at(name).back();
}

std::vector<std::string> Arguments::texts(const std::string& name) const {
  return has(name) ? options.at(name) : std::vector<std::string>{};
}

std::optional<int> Arguments::integer(const std::string& name, int least, int most) const {
  if (!has(name)) return std::nullopt;
  return value_of_option(name, parse_integer(*text(name), least, most));
}

std::optional<Seconds> Arguments::duration(const std::string& name) const {
  if (!has(name)) return std::nullopt;
  return value_of_option(name, numbers::parse_duration(*text(name)));
}

std::optional<double> Arguments::fraction(const std::string& name) const {
  if (!has(name)) return std::nullopt;
  return value_of_option(name, numbers::parse_fraction(*text(name)));
}

void Arguments::read(const config::Keys& keys) const {
  using config::Node;
  const config::ErrorSink errors = [](const Place& /*place*/, const std::string& message) {
    throw Error(message);
  };
  for (const auto& key : keys) {
    if (!option_by_key.contains(key.name)) continue;
    const std::string& name = option_by_key.at(key.name);
    Node node{.type = Node::Type::list};
    for (const auto& word : texts(name)) {
      const Node item{.type = Node::Type::scalar,
                      .scalar = key.type == config::Type::boolean ? "true" : word};
      node.children.push_back({"", {}, std::make_shared<Node>(item)});
    }
    // A CI template passes an empty value for an input that was left out.
    if (key.type != config::Type::command || !trim(*text(name)).empty())
      key.read(
          {errors, config::is_list(key.type) ? &node : node.children.back().value.get(), "--" + name, {}});
  }
}

Option option_for(const config::Keys& keys, const std::string& key, char letter, const std::string& name) {
  using enum config::Type;
  const config::Key& row =
      keys.at(static_cast<std::size_t>(std::ranges::find(keys, key, &config::Key::name) - keys.begin()));
  const std::map<config::Type, std::string> values{
      {boolean, ""},    {integer, "N"},     {duration, "TIME"},  {fraction, "P"}, {quantity, "P"},
      {regex, "REGEX"}, {regexes, "REGEX"}, {command, "SCRIPT"}, {text, "PATH"},  {texts, "PATH"}};
  return {name.empty() ? replace_all(key, "_", "-") : name,
          values.contains(row.type) ? values.at(row.type)
          : row.choices.size() <= 3 ? join(row.choices, "|")
                                    : "NAME",
          row.help,
          letter,
          config::is_list(row.type),
          key};
}

}  // namespace holdfast::cli
