// The keys of `kind: bench`.
#include <cmath>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/bench/check.hpp"
#include "engine/bench/harnesses/adapter.hpp"
#include "engine/stats/summary.hpp"

namespace holdfast::checks::bench {
namespace {

using config::choice;
using config::key;
using config::required;
using config::Type;
using config::Value;

constexpr int most_runs = 1'000'000;

/// "5%", "0.05" (the same) or an amount such as "2 ms".
config::Key threshold(std::string name, auto& field, std::string help) {
  return {
      std::move(name), Type::quantity, std::move(help), [&field](const Value& value) {
        const auto given = value.quantity();
        if (!given) return;
        if (given->value < 0) return value.error("a threshold cannot be negative");
        field = given->unit.empty() && given->value < 1 ? numbers::Quantity{given->value * 100, "%"} : *given;
      }};
}

void finish_rule(NumberRule& rule, const Value& entry) {
  rule.key = entry.key();
  rule.place = entry.place();
  if (entry["ratio"] && (rule.ratio.size() != 2 || rule.ratio[0] == rule.ratio[1]))
    entry["ratio"].error("expected the names of two numbers, such as [slow, fast]");
  if ((rule.ratio.empty() ? 0 : 1) + (rule.match ? 1 : 0) + (rule.size.empty() ? 0 : 1) > 1)
    entry.error("only one of ratio, match and size can define a number");
  if (rule.min && rule.max &&
      numbers::convert(rule.min->value, rule.min->unit, rule.max->unit) > rule.max->value)
    entry.error("min is above max, so this could never hold");
}

config::Keys accept_keys(Accept& accept) {
  return {required(key<Type::text>("number", accept.number, "a number's name, or a glob")),
          threshold("up_to", accept.up_to,
                    "its `regress` for this change; without it, the entry lifts the base's rules"),
          required(key<Type::text>("reason", accept.reason, "why the change is deliberate"))};
}

config::Keys harness_keys(HarnessTemplate& words) {
  return {
      required(key<Type::texts>("list", words.list, "words that make it print one benchmark's name a line")),
      required(
          key<Type::texts>("select", words.select, "words that select benchmarks, with {name} or {pattern}")),
      key<Type::texts>("time", words.time,
                       "words that limit each benchmark's time, with {seconds} or {milliseconds}")};
}

config::Key harness_key(Spec& spec) {
  const auto read = [&spec](const Value& value) {
    if (!value.is_map()) return void(spec.harness = value.choice(harness_choices()).value_or(""));
    read_mapping(value, harness_keys(spec.harness_template.emplace()));
    const auto expect = [&](const char* name, const std::vector<std::string>& words, std::string_view one,
                            std::string_view other) {
      if (const std::string text = join(words, " ");
          !text.empty() && !contains(text, one) && !contains(text, other))
        value[name].error(fmt::format("expected {} or {} in one of the words", one, other));
    };
    expect("select", spec.harness_template->select, "{name}", "{pattern}");
    expect("time", spec.harness_template->time, "{seconds}", "{milliseconds}");
  };
  HarnessTemplate example;
  return {"harness",
          Type::mapping,
          "the harness behind a script, or none to run the command whole (default: detected)",
          read,
          harness_choices(),
          harness_keys(example)};
}

}  // namespace

config::Keys rule_keys(NumberRule& rule) {
  const auto read_rule_out = [&rule](const Value& value) {
    rule.rule_out = value.render() == "off" ? HUGE_VAL : value.fraction();
    if (!rule.rule_out) return;
    if (!rule.regress) return value.error("it applies to a comparison, so the rule needs `regress` too");
    if (rule.regress->unit == "%" && stats::exceeds(rule.regress->value / 100, *rule.rule_out))
      value.error(fmt::format("{} is below the {} that `regress` allows, so it cannot be ruled out",
                              percent(*rule.rule_out), percent(rule.regress->value / 100)));
  };
  return {
      key<Type::quantity>("max", rule.max, "the highest that the median may be"),
      key<Type::quantity>("min", rule.min, "the lowest that the median may be"),
      key<Type::fraction>("spread", rule.spread, "the most that it may vary: its range over its median"),
      threshold("regress", rule.regress, "how much worse than the base it may be: a percentage or an amount"),
      threshold("drift", rule.drift, "how much worse than at the check's `since` it may be"),
      {"rule_out", Type::fraction,
       "exit 3 if an undecided number may be this much worse, or off (default: four times `regress`, at "
       "least 20%)",
       read_rule_out},
      choice("better", {"lower", "higher"}, "which way is better, where the unit does not say",
             [&rule](const auto& way) {
               rule.better = way == "lower" ? numbers::Better::lower : numbers::Better::higher;
             }),
      key<Type::texts>("ratio", rule.ratio, "defines the number as one named number over another"),
      key<Type::regex>("match", rule.match,
                       "defines the number as the first group of the last match in the output"),
      key<Type::text>("size", rule.size,
                      "defines the number as the size of this file, or of the files of a glob")};
}

config::Keys BenchCheck::keys() {
  auto& reading = spec.reading;
  const auto take_pairing = [this](const std::string& word) {
    if (word != "auto")
      spec.pairing = word == "together" ? report::Pairing::together : report::Pairing::in_turn;
  };
  return config::joined(
      common_keys(spec.common),
      {
          config::mappings("hold", spec.holds, rule_keys,
                           "rules, by a number's name or a glob; with none, every number must repeat",
                           finish_rule, Type::named_mappings),
          config::integer("runs", spec.runs, 2, most_runs, "measured runs (default 7)"),
          config::integer("warmup", spec.warmup, 0, most_runs,
                          "runs that are made first and not measured (default 1)"),
          config::integer("max_runs", spec.max_runs, 2, most_runs,
                          "the most runs of each side while a verdict is open (default 1000)"),
          key<Type::duration>("budget", spec.budget, "the most time to spend measuring (default 5m)"),
          key<Type::fraction>("tolerance", spec.tolerance,
                              "the most spread that counts as stable (default 10%)"),
          key<Type::regexes>("ignore", spec.ignore, "do not judge numbers whose names match"),
          key<Type::regex>("from", reading.from, "start reading at the first line that matches"),
          key<Type::regexes>("drop", reading.drop, "remove the lines that match"),
          choice("format", numbers::format_names(), "the format of the output (default: detected)",
                 [&reading](const auto& name) { reading.format = name; }),
          choice("decimal_mark", {"point", "comma"}, "the output's decimal mark (default: detected)",
                 [&reading](const auto& mark) {
                   reading.decimal_mark =
                       mark == "comma" ? numbers::DecimalMark::comma : numbers::DecimalMark::point;
                 }),
          key<Type::text>("report", spec.report, "read the numbers from these files, which each run writes"),
          key<Type::texts>("overlay", spec.overlay, "give the base this tree's copy of these paths"),
          key<Type::text>("since", spec.since,
                          "what `drift` compares with: a revision, or a glob for the newest tag"),
          harness_key(spec),
          choice("pairing", {"auto", "together", "in-turn"},
                 "how the two runs of a pair share a CPU (default auto)", take_pairing),
          choice("measure", {"changed", "all"},
                 "all also times programs that are identical on both sides (default changed)",
                 [this](const auto& word) { spec.measures_all = word == "all"; }),
          key<Type::boolean>("explain", spec.explain,
                             "profile the worst regressions, in at most 25s (default true)"),
          config::mappings("accept", spec.accepts, accept_keys,
                           "deliberate slowdowns and looser rules; an entry lapses once it is in the base",
                           [](Accept& accept, const Value& item) {
                             accept.place = item.place();
                             accept.has_up_to = static_cast<bool>(item["up_to"]);
                           }),
      });
}

}  // namespace holdfast::checks::bench
