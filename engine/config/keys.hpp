#pragma once
// Tables of keys. A row reads its key from holdfast.yml or from a flag into a field, and is all that --help,
// the schema and the reference page know of it. A table refers to its fields, and must not outlive them.

#include <functional>
#include <string>
#include <vector>

#include "engine/config/value.hpp"

namespace holdfast::config {

enum class Type {
  text,
  texts,
  command,
  boolean,
  integer,
  duration,
  fraction,
  quantity,
  regex,
  regexes,
  date,
  choice,
  choices,
  variables,
  mapping,         ///< of `keys`, or else one of `choices` if there are any
  mappings,        ///< a list of them
  named_mappings,  ///< by names of the user's own
};

inline bool is_list(Type type) {
  return type == Type::texts || type == Type::regexes || type == Type::choices || type == Type::mappings;
}

struct Key {
  std::string name{};
  Type type = Type::text;
  std::string help{};                        ///< a phrase, with any default in brackets at its end
  std::function<void(const Value&)> read{};  ///< called only if the key is given, in the order of the table
  std::vector<std::string> choices{};
  std::vector<Key> keys{};
  int least = 0;  ///< of an integer
  bool required = false;
};
using Keys = std::vector<Key>;

/// Also notes each key that is unknown, and each required one that is missing.
void read_mapping(const Value& mapping, const Keys& keys);

Key required(Key key);
Keys joined(Keys first, const Keys& second);

/// Reads into a field of the type's own C++ type, or an optional of it.
template <Type type>
Key key(std::string name, auto& field, std::string help) {
  return {std::move(name), type, std::move(help), [&field](const Value& value) {
            const auto set = [&](const auto& read) {
              if (read) field = *read;
            };
            if constexpr (type == Type::texts) field = value.texts();
            if constexpr (type == Type::regexes) field = value.regexes();
            if constexpr (type == Type::text) set(value.text());
            if constexpr (type == Type::command) set(value.command());
            if constexpr (type == Type::boolean) set(value.boolean());
            if constexpr (type == Type::duration) set(value.duration());
            if constexpr (type == Type::fraction) set(value.fraction());
            if constexpr (type == Type::quantity) set(value.quantity());
            if constexpr (type == Type::regex) set(value.regex());
            if constexpr (type == Type::date) set(value.date());
          }};
}

Key integer(std::string name, int& field, int least, int most, std::string help);
Key mapping(std::string name, const Keys& keys, std::string help);
Key choice(std::string name, const std::vector<std::string>& choices, std::string help,
           const std::function<void(const std::string&)>& take);

/// A list of mappings, each of which `keys_of` reads into a new item. `finish` may add to the item, or refuse
/// it.
template <typename Item>
Key mappings(std::string name, std::vector<Item>& items, Keys (*keys_of)(Item&), std::string help,
             const std::function<void(std::type_identity_t<Item>&, const Value&)>& finish,
             Type type = Type::mappings) {
  const auto read = [=, &items](const Value& list) {
    for (const auto& value : type == Type::mappings ? list.items() : list.entries()) {
      read_mapping(value, keys_of(items.emplace_back()));
      finish(items.back(), value);
    }
  };
  Item example;
  return {std::move(name), type, std::move(help), read, {}, keys_of(example)};
}

}  // namespace holdfast::config
