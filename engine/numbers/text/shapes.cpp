#include <algorithm>
#include <unordered_map>

#include "engine/numbers/extract.hpp"

namespace holdfast::numbers {
namespace {

using Shape = std::vector<ShapeLine>;

bool same_line(const ShapeLine& a, const ShapeLine& b) {
  return a.mask == b.mask && a.stream == b.stream && a.context == b.context;
}

/// The first line of `lines` for which `others` has no partner left.
std::optional<ShapeLine> first_unpaired(const Shape& lines, const Shape& others, bool in_context) {
  const auto key = [&](const ShapeLine& line) {
    return line.stream + '\n' + (in_context ? line.context : "") + '\n' + line.mask;
  };
  std::unordered_map<std::string, int> partners;
  for (const auto& line : others) ++partners[key(line)];
  for (const auto& line : lines) {
    if (--partners[key(line)] < 0) return line;
  }
  return std::nullopt;
}

std::optional<ShapeChange> compare_lines(const Shape& first, const Shape& other) {
  const auto differ = std::mismatch(first.begin(), first.end(), other.begin(), other.end(), same_line);
  if (differ.first == first.end() && differ.second == other.end()) return std::nullopt;
  ShapeChange change{first_unpaired(first, other, false), first_unpaired(other, first, false)};
  if (change.expected || change.found) return change;
  // The same lines in another order: sound only if each number is still under the same heading.
  if (!first_unpaired(first, other, true)) return std::nullopt;
  return ShapeChange{*differ.first, *differ.second};
}

ShapeLine line_of(const Extraction& run, const Reading& reading) {
  const auto here = [&](const ShapeLine& line) {
    return line.line == reading.line && line.stream == reading.stream;
  };
  auto found = std::ranges::find_if(
      run.shape, [&](const ShapeLine& line) { return here(line) && line.text.starts_with(reading.name); });
  if (found == run.shape.end()) found = std::ranges::find_if(run.shape, here);
  return found != run.shape.end() ? *found : ShapeLine{"", reading.name, reading.stream, reading.line};
}

std::optional<ShapeChange> compare_names(const Extraction& first, const Extraction& other) {
  const auto same = [](const Reading& a, const Reading& b) {
    return a.name == b.name && convert(1, a.unit, b.unit);
  };
  if (std::equal(first.readings.begin(), first.readings.end(), other.readings.begin(), other.readings.end(),
                 same)) {
    return std::nullopt;
  }
  std::unordered_map<std::string_view, const Reading*> unpaired;
  for (const auto& reading : other.readings) unpaired.emplace(reading.name, &reading);
  ShapeChange change;
  for (const auto& reading : first.readings) {
    const auto partner = unpaired.find(reading.name);
    if (partner != unpaired.end() && same(reading, *partner->second)) {
      unpaired.erase(partner);
    } else if (!change.expected) {
      change.expected = line_of(first, reading);
    }
  }
  const auto left = std::ranges::find_if(
      other.readings, [&](const Reading& reading) { return unpaired.contains(reading.name); });
  if (left != other.readings.end()) change.found = line_of(other, *left);
  return change.expected || change.found ? std::optional(change) : std::nullopt;
}

}  // namespace

std::optional<ShapeChange> compare_shapes(const Extraction& first, const Extraction& other) {
  if (auto change = compare_lines(first.shape, other.shape)) return change;
  return compare_names(first, other);
}

}  // namespace holdfast::numbers
