// The `accept` entries that would let a deliberate change pass, ready to paste.
#include <algorithm>
#include <cmath>
#include <map>

#include <fmt/format.h>

#include "engine/base/json.hpp"
#include "engine/base/text.hpp"
#include "engine/bench/report/wording.hpp"
#include "engine/bench/rules.hpp"

namespace holdfast::checks::bench {
namespace {

/// With room for the next run's noise.
numbers::Quantity allowance_for(const Evidence& evidence) {
  const report::Comparison& seen = *evidence.comparison;
  if (seen.base_median == 0) return {std::abs(evidence.number->max), evidence.number->unit};
  const double percentage = std::ceil(110 * std::max(seen.change, seen.high.value_or(0)) - 1e-6) + 1;
  return {seen.higher_is_better ? std::min(percentage, 99.9) : percentage, "%"};
}

}  // namespace

std::string accept_advice(const Spec& spec, const Judgement& judged, report::Finding& finding) {
  // An inherited rule is lifted whole, and any other regression gets its new threshold.
  std::map<std::string, std::optional<numbers::Quantity>> entries;
  for (const auto& [rule, evidence] : judged.findings) {
    if (evidence.hold == nullptr || rule->effect < report::Effect::untrusted) continue;
    const std::string& name = evidence.series != nullptr ? evidence.series->name() : evidence.hold->key;
    if (evidence.hold->is_inherited) {
      entries.try_emplace(name);
    } else if (rule == &rules::regression) {
      entries[name] = allowance_for(evidence);
    }
  }
  constexpr std::size_t most_entries = 4;
  if (entries.size() > most_entries) {
    const auto widest = std::ranges::max_element(entries, {}, [](const auto& entry) {
      return entry.second && entry.second->unit == "%" ? entry.second->value : 0;
    });
    entries = {{"*", widest->second}};
  }
  const bool is_cmake = spec.common.generated;
  std::vector<std::string> texts;
  for (const auto& [name, up_to] : entries) {
    const std::string quoted = dump_json(name, -1);
    const std::string amount = up_to ? numbers::format_quantity(up_to->value, up_to->unit) : "";
    finding.entries.push_back({.list = "accept", .number = name, .up_to = amount});
    texts.push_back(is_cmake ? fmt::format(R"(ACCEPT {} {}REASON "say why")", replace_all(quoted, "$", "\\$"),
                                           up_to ? "UP_TO \"" + amount + "\" " : "")
                             : fmt::format("{{ number: {}, {}reason: say why }}", quoted,
                                           up_to ? "up_to: " + amount + ", " : ""));
  }
  return "add to the check `" + (is_cmake ? join(texts, " ") : "accept: [" + join(texts, ", ") + "]") + "`";
}

}  // namespace holdfast::checks::bench
