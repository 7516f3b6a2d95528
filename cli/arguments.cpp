#include <algorithm>

#include <fmt/format.h>

#include "cli/command.hpp"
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

}  // namespace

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
    for (const auto& word : texts(name))
      node.children.push_back(
          {"",
           {},
           std::make_shared<Node>(Node{.type = Node::Type::scalar,
                                       .scalar = key.type == config::Type::boolean ? "true" : word})});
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
