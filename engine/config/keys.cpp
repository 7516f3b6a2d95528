#include "engine/config/keys.hpp"

#include <algorithm>

namespace holdfast::config {

void read_mapping(const Value& mapping, const Keys& keys) {
  std::vector<std::string> known;
  for (const auto& key : keys) {
    known.push_back(key.name);
    const Value value = mapping[key.name];
    if (value && key.read) key.read(value);
    if (!value && key.required && mapping.is_map()) mapping.error("the key '" + key.name + "' is missing");
  }
  for (const auto& entry : mapping.entries()) {
    // Such keys are places to park anchors, as in Compose and GitLab files.
    const bool parked =
        mapping.key().empty() && (entry.key().starts_with("x-") || entry.key().starts_with('.'));
    if (!parked && std::ranges::count(known, entry.key()) == 0) entry.unknown(known);
  }
}

Key required(Key key) {
  key.required = true;
  return key;
}

Keys joined(Keys first, const Keys& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Key integer(std::string name, int& field, int least, int most, std::string help) {
  const auto read = [&field, least, most](const Value& value) {
    field = value.integer(least, most).value_or(field);
  };
  return {std::move(name), Type::integer, std::move(help), read, {}, {}, least};
}

Key mapping(std::string name, const Keys& keys, std::string help) {
  const auto read = [keys](const Value& value) { read_mapping(value, keys); };
  return {std::move(name), Type::mapping, std::move(help), read, {}, keys};
}

Key choice(std::string name, const std::vector<std::string>& choices, std::string help,
           const std::function<void(const std::string&)>& take) {
  const auto read = [choices, take](const Value& value) {
    if (const auto word = value.choice(choices)) take(*word);
  };
  return {std::move(name), Type::choice, std::move(help), read, choices};
}

}  // namespace holdfast::config
