#include <algorithm>

#include "engine/record/check.hpp"
#include "engine/record/normalise/normalise.hpp"

namespace holdfast::checks::record {
namespace {

using config::key;
using config::Type;

std::vector<std::string> names_of(const normalise::Set& set) {
  std::vector<std::string> names;
  for (const auto& each : set) names.push_back(each.name);
  return names;
}

config::Keys normaliser_keys(normalise::Normaliser& own) {
  const auto read_match = [&own](const config::Value& value) {
    const auto regex = value.regex();
    own.match = regex ? regex->pattern() : "";
    if (regex && own.match.empty()) value.error("an empty pattern masks nothing");
  };
  return {config::required(key<Type::text>("name", own.name, "what reports call it")),
          config::required({"match", Type::regex, "the text to mask", read_match}),
          config::required(key<Type::text>("reason", own.reason, "why that text is no part of the result"))};
}

config::Keys normalise_keys(normalise::Choices& choices) {
  const auto builtin = names_of(normalise::choose());
  const auto read_off = [&choices, builtin](const config::Value& value) {
    for (const auto& item : value.items()) {
      if (const auto name = item.choice(builtin)) choices.off.push_back(*name);
    }
  };
  const auto refuse_namesake = [&choices](const normalise::Normaliser& own, const config::Value& item) {
    const auto taken = names_of(normalise::choose({.add = choices.add, .drop = {""}, .unordered = true}));
    if (!own.name.empty() && std::ranges::count(taken, own.name) > 1)
      item["name"].error("there is already a normaliser called '" + own.name + "'");
  };
  return {{"off", Type::choices, "built-in normalisers to turn off", read_off, builtin},
          config::mappings("add", choices.add, normaliser_keys, "normalisers of your own", refuse_namesake)};
}

}  // namespace

config::Keys RecordCheck::keys() {
  const auto read_record = [this](const config::Value& value) {
    const auto path = std::filesystem::path(value.text().value_or(spec.record)).lexically_normal();
    if (path.extension() != ".json") value.error("a record is a file whose name ends in .json");
    spec.record = path;
  };
  const auto read_drop = [this](const config::Value& value) {
    for (const auto& regex : value.regexes()) spec.normalise.drop.push_back(regex.pattern());
  };
  return config::joined(
      common_keys(spec.common),
      {
          {"record", Type::text, "the record's file (default records/NAME.json)", read_record},
          key<Type::texts>("files", spec.files, "files, folders or globs that are part of the result"),
          {"drop", Type::regexes, "leave out the lines that match", read_drop},
          key<Type::boolean>("unordered", spec.normalise.unordered, "ignore the order of lines"),
          config::mapping("normalise", normalise_keys(spec.normalise),
                          "what is masked before the output is compared"),
          key<Type::text>("key", spec.key, "the public key that must have signed the record"),
      });
}

}  // namespace holdfast::checks::record
