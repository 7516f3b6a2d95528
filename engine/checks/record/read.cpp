#include <algorithm>

#include <holdfast/base/text.hpp>
#include <holdfast/checks/record/check.hpp>

namespace holdfast::checks::record {
namespace {

std::vector<std::string> names_of(const normalise::Set& set) {
  std::vector<std::string> names;
  for (const auto& each : set) names.push_back(each.name);
  return names;
}

normalise::Normaliser read_own_normaliser(const config::Value& item, const normalise::Choices& so_far) {
  auto fields = item.fields();
  const auto name = fields.require("name");
  const auto match = fields.require("match");
  normalise::Normaliser own{.name = name.text().value_or(""),
                            .reason = fields.require("reason").text().value_or("")};
  if (const auto regex = match.regex()) {
    own.match = regex->pattern();
    if (own.match.empty()) match.error("an empty pattern masks nothing");
  }
  const auto taken = names_of(normalise::choose({.add = so_far.add, .drop = {""}, .unordered = true}));
  if (std::count(taken.begin(), taken.end(), own.name) > 0 && !own.name.empty()) {
    name.error("there is already a normaliser called '" + own.name + "'");
  }
  return own;
}

normalise::Choices read_choices(config::Fields& fields) {
  normalise::Choices choices{.unordered = fields["unordered"].boolean().value_or(false)};
  for (const auto& regex : fields["drop"].regexes()) choices.drop.push_back(regex.pattern());
  auto changes = fields["normalise"].fields();
  for (const auto& item : changes["off"].items()) {
    if (const auto name = item.choice(names_of(normalise::choose()))) choices.off.push_back(*name);
  }
  for (const auto& item : changes["add"].items()) choices.add.push_back(read_own_normaliser(item, choices));
  return choices;
}

}  // namespace

std::unique_ptr<Check> read(Common common, config::Fields& fields) {
  const auto record = fields["record"];
  const auto path =
      std::filesystem::path(record.text().value_or("records/" + common.name + ".json")).lexically_normal();
  if (path.extension() != ".json") record.error("a record is a file whose name ends in .json");
  return std::make_unique<RecordCheck>(Spec{.common = std::move(common),
                                            .files = fields["files"].texts(),
                                            .normalise = read_choices(fields),
                                            .record = path,
                                            .key = fields["key"].text().value_or("")});
}

}  // namespace holdfast::checks::record
