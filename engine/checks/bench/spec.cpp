#include <holdfast/checks/bench/spec.hpp>

#include <algorithm>

#include <fmt/format.h>

#include <holdfast/base/text.hpp>
#include <holdfast/stats/summary.hpp>

namespace holdfast::checks::bench {
namespace {

/// The names and globs that a hold looks up among the numbers.
std::vector<std::string> names_sought(const Hold& hold) {
  return hold.defines_number() ? hold.ratio : std::vector{hold.key};
}

template <typename Test>
bool any_name_sought(const Spec& spec, Test test) {
  return std::any_of(spec.holds.begin(), spec.holds.end(), [&](const Hold& hold) {
    const auto names = names_sought(hold);
    return std::any_of(names.begin(), names.end(), test);
  });
}

}  // namespace

std::string setting(const Spec& spec, std::string_view key) {
  return spec.common.configured ? fmt::format("`{}`", key) : "--" + replace_all(key, "_", "-");
}

bool is_process_number(std::string_view name) { return name.starts_with("process."); }

bool Spec::compares() const {
  return std::any_of(holds.begin(), holds.end(), [](const Hold& hold) { return hold.regress.has_value(); });
}

bool Spec::wants(std::string_view process_number) const {
  return any_name_sought(*this, [&](const std::string& name) {
    return is_process_number(name) && glob_match(name, process_number);
  });
}

bool Spec::reads_output() const {
  return holds.empty() || any_name_sought(*this, [&](const std::string& name) {
           const auto defines_it = [&](const Hold& hold) {
             return hold.defines_number() && hold.key == name;
           };
           const bool ours = name == "process.wall" || name == "process.cpu" || name == "process.max_rss" ||
                             name == "process.instructions";
           return !ours && std::none_of(holds.begin(), holds.end(), defines_it);
         });
}

Result<numbers::Quantity> parse_threshold(std::string_view text) {
  auto threshold = numbers::parse_quantity(text);
  if (!threshold) return threshold;
  if (threshold->value < 0) return Failure{"a threshold cannot be negative"};
  if (threshold->unit.empty() && threshold->value < 1) return numbers::Quantity{threshold->value * 100, "%"};
  return threshold;
}

Result<std::optional<report::Pairing>> parse_pairing(std::string_view text) {
  if (text == "auto") return std::optional<report::Pairing>();
  for (const auto pairing : {report::Pairing::together, report::Pairing::in_turn}) {
    if (text == report::name_of(pairing)) return std::optional(pairing);
  }
  return Failure{fmt::format("expected auto, together or in-turn, not '{}'", text)};
}

Result<double> checked_rule_out(double rule_out, const std::optional<numbers::Quantity>& regress) {
  if (!regress) return Failure{"it applies to a comparison, so the rule needs `regress` too"};
  if (regress->unit == "%" && stats::exceeds(regress->value / 100, rule_out)) {
    return Failure{fmt::format("{} is below the {} that `regress` allows, so it cannot be ruled out",
                               percent(rule_out), percent(regress->value / 100))};
  }
  return rule_out;
}

bool reaches(const Hold& hold, const numbers::Reading& reading) {
  return hold.key == reading.name ||
         (!hold.quote && numbers::glob_reaches(hold.key, reading.name, reading.secondary));
}

Hold hold_of(const numbers::Quote& quote, const std::string& doc, const Place& place) {
  Hold hold{.key = quote.number, .place = place, .quote = quote, .doc = doc};
  if (quote.max) hold.max = {*quote.max, quote.quoted.unit};
  if (quote.min) hold.min = {*quote.min, quote.quoted.unit};
  return hold;
}

std::vector<const Hold*> idle_holds(const Spec& spec) {
  std::vector<const Hold*> idle;
  for (const auto& hold : spec.holds) {
    const auto names_it = [&](const std::string& name) { return glob_match(name, hold.key); };
    if (!hold.has_rule() && !(hold.defines_number() && any_name_sought(spec, names_it)))
      idle.push_back(&hold);
  }
  return idle;
}

}  // namespace holdfast::checks::bench
