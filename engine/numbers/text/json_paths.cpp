// Names the numbers of JSON by their paths.
#include <unordered_map>
#include <unordered_set>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/numbers/digits.hpp"
#include "engine/numbers/text/labels.hpp"
#include "engine/numbers/text/masking.hpp"
#include "engine/numbers/unit_words.hpp"

namespace holdfast::numbers {
namespace {

/// Each item's own name, where it has one that no other item shares; else empty.
std::vector<std::string> own_names(const std::vector<JsonNode>& items) {
  std::vector<std::string> names(items.size());
  std::unordered_map<std::string, int> uses;
  for (std::size_t index = 0; index < items.size(); ++index) {
    for (const auto* key : {"name", "label", "benchmark", "test", "id"}) {
      const auto& name = items[index][key];
      if (names[index].empty() && name.kind == JsonNode::Kind::string) names[index] = name.text;
    }
    if (!names[index].empty()) ++uses[names[index]];
  }
  for (auto& name : names) {
    if (!name.empty() && uses[name] > 1) name.clear();
  }
  return names;
}

/// What tells each item from the others: its text and its parameters. All are empty unless all differ.
std::vector<std::string> descriptions(const std::vector<JsonNode>& items) {
  std::vector<std::string> texts(items.size());
  std::unordered_set<std::string_view> distinct;
  for (std::size_t index = 0; index < items.size(); ++index) {
    for (const auto& member : items[index].items) {
      if (member.is_number() && is_parameter(member.key)) {
        texts[index] += fmt::format("{}={}\n", member.key, member.value);
      } else if (member.kind == JsonNode::Kind::string && member.key != "unit" && !lone_number(member.text)) {
        texts[index] += fmt::format("{}={}\n", member.key, shorten(hide_moments(member.text), 200));
      }
    }
    if (texts[index].empty() || !distinct.insert(texts[index]).second)
      return std::vector<std::string>(items.size());
  }
  return texts;
}

struct Path {
  std::string name{};
  std::string identity{};  ///< with descriptions in place of positions; empty if it has none

  Path member(std::string_view key) const {
    const auto below = [&](const std::string& path) {
      return shorten(path + (path.empty() ? "" : ".") + as_name(key), 2000);
    };
    return {below(name), identity.empty() ? "" : below(identity)};
  }

  Path item(std::size_t index, const std::string& description) const {
    const std::string& start = identity.empty() ? name : identity;
    return {fmt::format("{}[{}]", name, index),
            description.empty() && identity.empty()
                ? ""
                : fmt::format("{}[{}]", start, description.empty() ? std::to_string(index) : description)};
  }
};

struct PathWalker {
  ExtractionBuilder& builder;
  std::string context;

  void walk(const JsonNode& node, const Path& path, std::string_view unit = {}) {
    if (node.kind == JsonNode::Kind::object) {
      const auto& stated = node["unit"].text;
      for (const auto& member : node.items) {
        walk(member, path.member(member.key), member.key == "value" ? std::string_view(stated) : "");
      }
    } else if (node.kind == JsonNode::Kind::array) {
      const auto names = own_names(node.items);
      const auto described = descriptions(node.items);
      for (std::size_t index = 0; index < names.size(); ++index) {
        walk(node.items[index],
             names[index].empty() ? path.item(index, described[index]) : path.member(names[index]));
      }
    } else {
      add_leaf(node, path, unit);
    }
  }

  void add_leaf(const JsonNode& node, const Path& path, std::string_view unit) {
    std::optional<Number> number;
    if (node.is_number()) number = Number{.value = node.value, .step = node.step};
    if (!number && !contains(lower(node.key), "version")) number = lone_number(node.text);
    // A unit may rescale, and is compared through its value.
    if (!number && node.key == "unit") return;
    const auto shown = node.is_number() ? fmt::format("{}", node.value) : node.text;
    builder.add_line({path.name + "\n" + (number ? "" : "=" + mask_of({hide_moments(node.text)})),
                      path.name + ": " + shown, std::string(node.stream), node.line, context});
    if (!number) return;
    if (number->unit.empty()) number->unit = unit.empty() ? unit_in_label(node.key) : as_name(unit);
    builder.add_number({.name = path.name.empty() ? "value" : path.name,
                        .value = number->value,
                        .unit = number->unit,
                        .step = number->step,
                        .identity = path.identity,
                        .long_digits = long_digits(node.text, number->value)});
  }
};

}  // namespace

void mask_json(const std::vector<JsonNode>& documents, ExtractionBuilder& builder) {
  const auto names = documents.size() > 1 ? own_names(documents) : std::vector<std::string>(1);
  const auto described = documents.size() > 1 ? descriptions(documents) : std::vector<std::string>(1);
  for (std::size_t index = 0; index < documents.size(); ++index) {
    PathWalker walker{builder, names[index].empty() ? std::to_string(index) : ""};
    walker.walk(documents[index],
                names[index].empty() ? Path{.identity = described[index]} : Path{}.member(names[index]));
  }
}

}  // namespace holdfast::numbers
