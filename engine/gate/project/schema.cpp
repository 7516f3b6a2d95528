// The configuration as JSON, for other tools.
#include "engine/base/json.hpp"
#include "engine/gate/project/project.hpp"

namespace holdfast::gate {
namespace {

Json object_schema(const config::Keys& keys);

Json value_schema(const config::Key& key) {
  using enum config::Type;
  const Json scalar{{"type", {"string", "number", "boolean"}}};
  switch (key.type) {
    case text:
    case regex:
    case date:
      return {{"type", "string"}};
    case texts:
    case regexes:
    case command:
      return {{"type", Json::array({"string", "array"})}, {"items", scalar}};
    case boolean:
      return {{"type", "boolean"}};
    case integer:
      return {{"type", "integer"}, {"minimum", key.least}};
    case duration:
    case fraction:
    case quantity:
      return {{"type", Json::array({"string", "number"})}};
    case choice:
      return {{"enum", key.choices}};
    case choices:
      return {{"type", Json::array({"string", "array"})}, {"items", {{"enum", key.choices}}}};
    case variables:
      return {{"type", "object"}, {"additionalProperties", scalar}};
    case mappings:
      return {{"type", "array"}, {"items", object_schema(key.keys)}};
    case named_mappings:
      return {{"type", "object"}, {"additionalProperties", object_schema(key.keys)}};
    case mapping:
      break;
  }
  if (key.choices.empty()) return object_schema(key.keys);
  return {{"anyOf", Json::array({{{"enum", key.choices}}, object_schema(key.keys)})}};
}

Json object_schema(const config::Keys& keys) {
  Json schema{{"type", "object"}, {"additionalProperties", false}};
  for (const auto& key : keys) {
    (schema["properties"][key.name] = {{"description", key.help}}).update(value_schema(key));
    if (key.required) schema["required"].push_back(key.name);
  }
  return schema;
}

}  // namespace

std::string config_schema() {
  Json schema{{"$schema", "http://json-schema.org/draft-07/schema#"},
              {"title", "holdfast.yml"},
              {"patternProperties", {{"^(x-|\\.)", {{"description", "not read: a place for anchors"}}}}}};
  schema.update(object_schema(project_keys()));
  schema["properties"]["version"]["maximum"] = 1;
  schema["properties"]["checks"]["minProperties"] = 1;
  Json& check = schema["properties"]["checks"]["additionalProperties"];
  check.erase("additionalProperties");
  for (const auto& kind : kinds()) {
    const config::Key name{
        "kind", config::Type::choice, std::string(kind.help), {}, {std::string(kind.name)}};
    check["allOf"].push_back({{"if", {{"properties", {{"kind", {{"const", kind.name}}}}}}},
                              {"then", object_schema(config::joined({name}, kind.make({})->keys()))}});
  }
  return dump_json(schema);
}

std::string list_as_json(const std::vector<const Entry*>& entries) {
  Json listed = Json::array();
  for (const Entry* entry : entries) {
    const checks::CheckConfig& common = entry->check->common();
    listed.push_back({{"name", common.name},
                      {"kind", entry->check->kind()},
                      {"description", common.description},
                      {"tags", common.tags},
                      {"required", common.required},
                      {"scheduled", common.scheduled},
                      {"serial", entry->check->traits().measures}});
  }
  return dump_json({{"schema", 1}, {"checks", listed}});
}

}  // namespace holdfast::gate
