#include "engine/numbers/formats/results.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::numbers {

void read_mitata(const Lines& lines, Results& results) {
  static const Regex header(R"(^benchmark +avg \(min \S+ max\) +p75 )");
  static const Regex hint(R"(\d ?\S*s/iter|^[^\s(][^(]*  \d+(?:[.,]\d+ \S*|[.,]\d*)? *$)");
  static const Regex timed(R"(^(\S.*?) +(\S+) +([pnµm]?s|m|h)/iter )");
  static const Regex threw(R"(^(\S.*?) +error: (.*)$)");
  bool in_table = false;
  std::string_view group;
  for (std::size_t at = 0; at < lines.size(); ++at) {
    const auto& text = lines[at].text;
    in_table = in_table || (text.starts_with("benchmark ") && header.found_in(text));
    if (!in_table) continue;
    // A rule opens each group, under its name if it has one.
    if (text.starts_with("-----")) {
      constexpr std::string_view bullet = "• ";
      const std::string_view above = lines[at - 1].text;
      group = above.starts_with(bullet) ? above.substr(bullet.size()) : "";
    } else if (const auto row = timed.find(text); !row.empty()) {
      results.start(row[1], lines[at], group);
      results.main(value_of(row[2], row[3] == "m" ? "min" : row[3]));
    } else if (const auto error = threw.find(text); !error.empty()) {
      results.error(error[1], error[2]);
    }
  }
  results.expect_all_read(lines, hint);
}

void read_mitata_json(const JsonNode& document, Results& results) {
  const auto& layout = document["layout"].items;
  if (layout.empty()) return;
  for (const auto& benchmark : document["benchmarks"].items) {
    const double index = benchmark["group"].value;
    std::string_view group;
    if (index >= 0 && index < static_cast<double>(layout.size())) {
      const auto& name = layout[static_cast<std::size_t>(index)]["name"];
      if (name.kind == JsonNode::Kind::string) group = name.text;
    }
    for (const auto& run : benchmark["runs"].items) {
      if (run.has("error")) {
        const auto& message = run["error"]["message"].text;
        results.error(run["name"].text, message.empty() ? "failed" : message);
        continue;
      }
      results.start(run["name"].text, run, group);
      results.main(value_of(run["stats"]["avg"], "ns"));
      results.also("median", value_of(run["stats"]["p50"], "ns"));
      results.also("min", value_of(run["stats"]["min"], "ns"));
    }
  }
}

Format mitata_format() { return {"mitata", read_mitata_json, read_mitata}; }

}  // namespace holdfast::numbers
