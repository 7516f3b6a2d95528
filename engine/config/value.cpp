#include "engine/config/value.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "engine/base/integer.hpp"
#include "engine/base/text.hpp"
#include "engine/process/runner.hpp"

namespace holdfast::config {
namespace {

std::string_view what_it_is(const Node& node) {
  constexpr std::array names{"empty", "a single value", "a list", "a mapping"};
  return names.at(static_cast<std::size_t>(node.type));
}

std::string render_node(const Node& node) {
  if (node.type == Node::Type::null || node.type == Node::Type::scalar) return node.scalar;
  std::vector<std::string> parts;
  for (const auto& child : node.children) {
    const bool needs_quotes = child.value->scalar.find_first_of(",[]{}") != std::string::npos;
    const std::string value = needs_quotes ? fmt::format("'{}'", replace_all(child.value->scalar, "'", "''"))
                                           : render_node(*child.value);
    parts.push_back(node.type == Node::Type::map ? fmt::format("{}: {}", child.key, value) : value);
  }
  if (node.type == Node::Type::list) return fmt::format("[{}]", join(parts, ", "));
  std::sort(parts.begin(), parts.end());
  return fmt::format("{{{}}}", join(parts, ", "));
}

}  // namespace

Value::Value(const ErrorSink& errors, const Node* node, std::string key, Place key_place)
    : errors_(&errors), node_(node), key_(std::move(key)), key_place_(std::move(key_place)) {}

bool Value::is_list() const { return node_ != nullptr && node_->type == Node::Type::list; }
bool Value::is_map() const { return node_ != nullptr && node_->type == Node::Type::map; }
std::string Value::render() const { return node_ != nullptr ? render_node(*node_) : ""; }

void Value::error(const std::string& message) const {
  const bool at_value = node_ != nullptr && node_->type == Node::Type::scalar;
  (*errors_)(at_value ? node_->place : key_place_,
             key_.empty() ? message : fmt::format("{}: {}", key_, message));
}

template <typename T, typename Parse>
std::optional<T> Value::parsed(std::string_view expected, Parse parse) const {
  if (node_ == nullptr) return std::nullopt;
  Result<T> result = node_->type == Node::Type::scalar
                         ? Result<T>(parse(node_->scalar))
                         : Failure{fmt::format("expected {}, but this is {}", expected, what_it_is(*node_))};
  if (result) return std::move(*result);
  error(result.error());
  return std::nullopt;
}

std::optional<std::string> Value::text() const {
  return parsed<std::string>("text", [](const std::string& text) -> Result<std::string> {
    if (text.find('\0') != std::string::npos) return Failure{"a zero byte cannot be part of a value"};
    return text;
  });
}

std::optional<bool> Value::boolean() const {
  return parsed<bool>("true or false", [](const std::string& text) -> Result<bool> {
    const std::string word = lower(text);
    if (word == "true" || word == "yes" || word == "on") return true;
    if (word == "false" || word == "no" || word == "off") return false;
    return Failure{fmt::format("expected true or false, not '{}'", text)};
  });
}

std::optional<int> Value::integer(int least, int most) const {
  return parsed<int>("a whole number",
                     [=](const std::string& text) { return parse_integer(text, least, most); });
}

std::optional<Seconds> Value::duration() const {
  return parsed<Seconds>("a duration such as 90s", numbers::parse_duration);
}
std::optional<double> Value::fraction() const {
  return parsed<double>("a percentage", numbers::parse_fraction);
}
std::optional<Regex> Value::regex() const {
  return parsed<Regex>("a regular expression in quotes", Regex::compile);
}
std::optional<Date> Value::date() const { return parsed<Date>("a date", parse_date); }

std::optional<numbers::Quantity> Value::quantity() const {
  return parsed<numbers::Quantity>("an amount such as 40 ms", numbers::parse_quantity);
}

std::optional<std::string> Value::choice(const std::vector<std::string>& allowed) const {
  return parsed<std::string>("one word", [&](const std::string& text) -> Result<std::string> {
    if (std::ranges::find(allowed, lower(text)) != allowed.end()) return lower(text);
    const std::string close = nearest(text, allowed);
    return Failure{fmt::format("unknown value '{}'. {}The values here are: {}", text,
                               close.empty() ? "" : fmt::format("Did you mean '{}'? ", close),
                               join(allowed, ", "))};
  });
}

std::optional<std::vector<std::string>> Value::command() const {
  if (is_map()) error("expected a command, but this is a mapping. A command that holds ': ' needs quotes");
  if (node_ == nullptr || is_map()) return std::nullopt;
  const auto words = texts();
  if (words.size() != items().size()) return std::nullopt;
  if (words.empty() || trim(words[0]).empty()) {
    error("the command is empty");
    return std::nullopt;
  }
  return is_list() ? words : process::shell(words[0]);
}

std::vector<Value> Value::items() const {
  if (!is_list()) return node_ != nullptr ? std::vector{*this} : std::vector<Value>{};
  std::vector<Value> items;
  for (const auto& child : node_->children)
    items.emplace_back(*errors_, child.value.get(), key_, child.place);
  return items;
}

std::vector<std::string> Value::texts() const {
  std::vector<std::string> texts;
  for (const auto& item : items()) {
    if (auto text = item.text()) texts.push_back(std::move(*text));
  }
  return texts;
}

std::vector<Regex> Value::regexes() const {
  std::vector<Regex> patterns;
  for (const auto& item : items()) {
    if (auto pattern = item.regex()) patterns.push_back(std::move(*pattern));
  }
  return patterns;
}

std::vector<Value> Value::entries() const {
  if (node_ != nullptr && !is_map())
    error(fmt::format("expected a mapping of keys to values, but this is {}", what_it_is(*node_)));
  if (!is_map()) return {};
  std::vector<Value> entries;
  for (const auto& child : node_->children)
    entries.emplace_back(*errors_, child.value.get(), child.key, child.place);
  return entries;
}

Value Value::operator[](const std::string& key) const {
  if (is_map()) {
    const auto child = std::ranges::find(node_->children, key, &Node::Entry::key);
    if (child != node_->children.end()) return {*errors_, child->value.get(), key, child->place};
  }
  return {*errors_, nullptr, key, key_place_};
}

void Value::unknown(const std::vector<std::string>& known) const {
  const std::string close = nearest(key_, known);
  std::string advice =
      close.empty() ? "The keys here are: " + join(known, ", ") : fmt::format("Did you mean '{}'?", close);
  // In { max: 1,5 s } the comma ends the value, and what follows it turns up as a key.
  if (render().empty() && key_.find_first_of("0123456789") == 0)
    advice = "Inside { } a comma ends the value: put the number in quotes, or write it without";
  (*errors_)(key_place_, fmt::format("unknown key '{}'. {}", key_, advice));
}

}  // namespace holdfast::config
