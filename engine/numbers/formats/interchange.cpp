#include <algorithm>

#include "engine/numbers/formats/results.hpp"

namespace holdfast::numbers {
namespace {

template <typename Test>
bool has_only(const JsonNode& node, JsonNode::Kind kind, Test test) {
  return node.kind == kind && !node.items.empty() && std::ranges::all_of(node.items, test);
}

bool is_bencher_metric(const JsonNode& metric) {
  return metric.has("value") && has_only(metric, JsonNode::Kind::object, [](const JsonNode& field) {
           return field.key == "value" || field.key == "lower_value" || field.key == "upper_value";
         });
}

/// The file has no units; these are those of Bencher's built-in measures.
Value bencher_value(const JsonNode& metric) {
  const auto& measure = metric.key;
  if (measure == "latency") return value_of(metric["value"], "ns");
  if (measure == "throughput") return value_of(metric["value"], "ops/s");
  if (measure == "file-size") return value_of(metric["value"], "B");
  return value_of(metric["value"], measure == "build-time" ? "s" : "");
}

}  // namespace

/// {"NAME": {"latency": {"value": 88}}}
void read_bencher_json(const JsonNode& document, Results& results) {
  const auto is_benchmark = [](const JsonNode& row) {
    return has_only(row, JsonNode::Kind::object, is_bencher_metric);
  };
  if (!has_only(document, JsonNode::Kind::object, is_benchmark)) return;
  for (const auto& row : document.items) {
    // The order of keys means nothing, so it must not decide which measure is the main one.
    const auto by_key = [](const JsonNode& a, const JsonNode& b) { return a.key < b.key; };
    const auto& main =
        row.has("latency") ? row["latency"] : *std::min_element(row.items.begin(), row.items.end(), by_key);
    results.start(row.key, row);
    for (const auto& metric : row.items)
      results.also(&metric == &main ? "" : metric.key, bencher_value(metric));
  }
}

/// [{"name": "parse", "value": 37, "unit": "ms"}]
void read_action_json(const JsonNode& document, Results& results) {
  const auto is_entry = [](const JsonNode& row) {
    return row.has("name") && row.has("value") && row.has("unit");
  };
  if (!has_only(document, JsonNode::Kind::array, is_entry)) return;
  for (const auto& row : document.items) {
    results.start(row["name"].text, row);
    results.main(value_of(row["value"], row["unit"].text));
  }
}

Format bmf_format() { return {"bmf", read_bencher_json, nullptr}; }
Format github_action_benchmark_format() { return {"github-action-benchmark", read_action_json, nullptr}; }

}  // namespace holdfast::numbers
