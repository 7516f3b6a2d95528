// size-limit, which weighs JavaScript bundles.
#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/numbers/formats/results.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::numbers {

/// Each entry's lines are indented by two spaces, and its name comes first if there are several entries.
void read_size_limit(const Lines& lines, Results& results) {
  static const Regex size(
      R"(^  Size: +([\d.]+) ([kMG]?B)(?: +(?:with all dependencies|brotlied|gzipped).*)?$)");
  static const Regex remark(R"(^  (?:Size limit:|Time limit:|Package size ))");
  std::string_view name;
  bool is_in_block = false;
  for (const auto& line : lines) {
    const auto match = contains(line.text, "Size:") ? size.find(line.text) : Regex::Match();
    if (line.text == "  ") {
      is_in_block = true;
      name = "size";
    } else if (is_in_block && !match.empty()) {
      results.start(name, line);
      results.main(value_of(match[1], match[2], Better::lower));
      is_in_block = false;
    } else if (is_in_block && !remark.found_in(line.text)) {
      is_in_block = name == "size" && line.text.starts_with("  ");
      name = trim(line.text);
    }
  }
}

/// [{"name": "index.js", "passed": true, "size": 1024}]
void read_size_limit_json(const JsonNode& document, Results& results) {
  const auto is_own = [](const JsonNode& field) {
    return is_any(field.key, "name", "passed", "size", "sizeLimit", "loading", "running");
  };
  const auto is_entry = [&](const JsonNode& row) {
    return row.has("name") && row.has("size") && std::ranges::all_of(row.items, is_own);
  };
  if (document.kind != JsonNode::Kind::array || !std::ranges::all_of(document.items, is_entry)) return;
  for (const auto& row : document.items) {
    results.start(row["name"].text, row);
    results.main(value_of(row["size"], "B", Better::lower));
    if (row.has("running")) results.also("running", value_of(row["running"], "s"));
  }
}

Format size_limit_format() { return {"size-limit", read_size_limit_json, read_size_limit}; }

}  // namespace holdfast::numbers
