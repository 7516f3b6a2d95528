#include <holdfast/numbers/masking.hpp>

#include <span>
#include <unordered_map>

#include <fmt/format.h>

#include <holdfast/base/text.hpp>
#include <holdfast/numbers/headings.hpp>
#include <holdfast/numbers/labels.hpp>
#include <holdfast/numbers/moments.hpp>
#include <holdfast/numbers/tables.hpp>
#include <holdfast/numbers/tokens.hpp>
#include <holdfast/numbers/unit_words.hpp>
#include <holdfast/numbers/units.hpp>

namespace holdfast::numbers {
namespace {

/// In the unit that its label states, if it has none of its own. "IOPS=10.1k" has only a multiplier.
Reading in_stated_unit(const Number& number) {
  const auto stated = unit_in_label(number.label);
  const bool scalable = number.unit.empty() || better_by_unit(stated) == Better::higher;
  const auto scale = scalable ? convert(1, number.unit, "") : std::nullopt;
  if (!scale) return {number.label, number.value, number.unit, number.step};
  return {number.label, number.value * *scale, stated, number.step * *scale};
}

void mask_stream(std::span<const Line> lines, Sheet& sheet) {
  std::vector<ScannedLine> scanned;
  scanned.reserve(lines.size());
  std::size_t count = 0;
  for (const auto& line : lines) {
    scanned.push_back(scan_line(line.text));
    refuse_beyond_limit(count += scanned.back().numbers.size(), "numbers");
  }
  label_tables(scanned);
  absorb_headings(scanned);
  label_by_words(scanned);

  sheet.expect(lines.size(), count);
  std::string heading;
  for (std::size_t index = 0; index < lines.size(); ++index) {
    const auto& line = lines[index];
    auto& numbers = scanned[index].numbers;
    auto mask = mask_of(scanned[index]);
    if (mask.empty()) continue;
    if (numbers.empty() && !clean_label(line.text).empty()) {
      heading = fmt::format("{:x}", std::hash<std::string>()(mask));
    }
    sheet.add_line(
        {std::move(mask), line.text, std::string(line.stream), line.number, numbers.empty() ? "" : heading});
    for (const auto& number : numbers) {
      // Only the number next to it is in the unit that a label states.
      const bool adjacent = &number == numbers.data() || number.label != (&number - 1)->label;
      sheet.add_number(adjacent ? in_stated_unit(number)
                                : Reading{number.label, number.value, number.unit, number.step});
    }
  }
}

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

std::size_t count_values(const std::vector<JsonNode>& nodes) {
  std::size_t count = nodes.size();
  for (const auto& node : nodes) count += count_values(node.items);
  return count;
}

class PathWalker {
 public:
  PathWalker(Sheet& sheet, std::string context) : sheet_(sheet), context_(std::move(context)) {}

  void walk(const JsonNode& node, const std::string& path, std::string_view unit = {}) {
    if (node.kind == JsonNode::Kind::object) {
      const auto& stated = node["unit"].text;
      for (const auto& member : node.items) {
        walk(member, below(path, member.key), member.key == "value" ? std::string_view(stated) : "");
      }
    } else if (node.kind == JsonNode::Kind::array) {
      const auto names = own_names(node.items);
      for (std::size_t index = 0; index < names.size(); ++index) {
        walk(node.items[index],
             names[index].empty() ? fmt::format("{}[{}]", path, index) : below(path, names[index]));
      }
    } else {
      add_leaf(node, path, unit);
    }
  }

  static std::string below(const std::string& path, std::string_view key) {
    return shorten(path + (path.empty() ? "" : ".") + as_name(key), 2000);
  }

 private:
  void add_leaf(const JsonNode& node, const std::string& path, std::string_view unit) {
    std::optional<Number> number;
    if (node.is_number()) number = Number{.value = node.value, .step = node.step};
    if (!number && !contains(lower(node.key), "version")) number = lone_number(node.text);
    // A unit may rescale, and is compared through its value.
    if (!number && node.key == "unit") return;
    const auto shown = node.is_number() ? fmt::format("{}", node.value) : node.text;
    sheet_.add_line({path + "\n" + (number ? "" : "=" + mask_of({hide_moments(node.text)})),
                     path + ": " + shown, std::string(node.stream), node.line, context_});
    if (!number) return;
    if (number->unit.empty()) number->unit = unit.empty() ? unit_in_label(node.key) : as_name(unit);
    sheet_.add_number({path.empty() ? "value" : path, number->value, number->unit, number->step});
  }

  Sheet& sheet_;
  std::string context_;
};

}  // namespace

void mask_text(const std::vector<Line>& lines, Sheet& sheet) {
  for (std::size_t begin = 0, end = 1; begin < lines.size(); begin = end++) {
    while (end < lines.size() && lines[end].stream == lines[begin].stream) ++end;
    mask_stream(std::span(lines).subspan(begin, end - begin), sheet);
  }
}

void mask_json(const std::vector<JsonNode>& documents, Sheet& sheet) {
  const auto values = count_values(documents);
  sheet.expect(values, values);
  const auto names = documents.size() > 1 ? own_names(documents) : std::vector<std::string>(1);
  for (std::size_t index = 0; index < documents.size(); ++index) {
    PathWalker walker(sheet, names[index].empty() ? std::to_string(index) : "");
    walker.walk(documents[index], PathWalker::below("", names[index]));
  }
}

}  // namespace holdfast::numbers
