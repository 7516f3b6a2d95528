// A Judgement as the report's entry for the check.
#include <algorithm>
#include <cmath>
#include <map>

#include <fmt/format.h>

#include "engine/base/json.hpp"
#include "engine/base/text.hpp"
#include "engine/bench/report/wording.hpp"
#include "engine/bench/rules.hpp"
#include "engine/report/changes.hpp"
#include "engine/report/rules.hpp"

namespace holdfast::checks::bench {
namespace {

/// As one would write it in holdfast.yml.
std::string rounded_up(Seconds time) {
  return time > Seconds(90) ? fmt::format("{}m", std::ceil(time.count() / 60))
                            : fmt::format("{}s", std::ceil(time.count()));
}

std::vector<report::Control> describe_controls(const Spec& spec, const Observations& seen,
                                               const Judgement& judged) {
  const auto word = [](const auto& stability) { return stability ? stats::name_of(*stability) : "not read"; };
  const std::size_t found = seen.head.series().size();
  std::vector<report::Control> controls{
      {"a planted move is seen", true,
       fmt::format("a spread of 50% is {} at a tolerance of {}", word(judged.controls->moved),
                   percent(spec.tolerance))},
      {"a still value is left alone", true,
       fmt::format("three equal values are {}", word(judged.controls->still))},
      {"the output held a number", true,
       found > 0 || seen.ignored.empty() ? fmt::format("{} found", found) : "all are ignored"}};
  for (const auto& [rule, evidence] : judged.findings) {
    if (rule == &rules::control_failed) controls.at(evidence.count).passed = false;
  }
  return controls;
}

/// Findings about the whole check. Some of them are its summary or its next step too.
struct CheckDescriber {
  const Spec& spec;
  const Observations& seen;
  report::CheckResult& result;

  std::string key(std::string_view name) const { return spelled_key(spec.common, name); }

  report::Finding failed_control(const report::Control& control) const {
    report::Finding text{
        .message = fmt::format("the control \"{}\" failed: {}", control.name, control.detail),
        .subject = control.name};
    if (&control != &result.controls.back()) {
      result.summary = "a control failed";
      result.next = spec.tolerance >= 0.5 ? fmt::format("set {} below 50%", key("tolerance"))
                                          : "this build of holdfast is faulty: run `holdfast canary`";
      return text;
    }
    text.detail = seen.underivable.empty() ? seen.last_output : seen.underivable.begin()->second;
    result.summary = seen.underivable.empty() ? "0 numbers found" : text.detail;
    const bool is_filtered = spec.reading.from || !spec.reading.drop.empty() || !spec.ignore.empty();
    result.next =
        is_filtered ? fmt::format("check that {}, {} and {} leave some numbers", key("from"), key("drop"),
                                  key("ignore"))
        : spec.holds.empty()
            ? "have the command print its numbers, as in `parse: 41 ms`"
            : "have the command print its numbers or, to time the command itself, judge `process.wall`";
    return text;
  }

  report::Finding shape_change(const numbers::ShapeChange& change) const {
    const auto shown = [](const std::optional<numbers::ShapeLine>& line) {
      return line ? shorten(line->text, 300) : "(no such line)";
    };
    const numbers::ShapeLine where = change.found.value_or(change.expected.value_or(numbers::ShapeLine{}));
    const std::string place =
        where.line > 0 ? fmt::format(" at line {} of {}", where.line, where.stream) : "";
    const int run = seen.head.runs();
    result.summary = fmt::format("the output changed shape in run {}", run);
    result.next = fmt::format("if that line is noise, remove it with {}, or start after it with {}",
                              key("drop"), key("from"));
    return {
        .message =
            fmt::format("run {} differs from run 1{}, so their numbers cannot be lined up", run, place),
        .detail = fmt::format("run 1: {}\nrun {}: {}\n", shown(change.expected), run, shown(change.found))};
  }

  report::Finding small_budget(const Evidence& evidence, int fewest_pairs) const {
    // Most comparisons take two to four times the fewest pairs.
    constexpr double headroom = 4;
    const std::string limit = key(evidence.reason == Reason::out_of_runs ? "max_runs" : "budget");
    if (evidence.reason == Reason::refused) {
      return {
          .message = fmt::format("{} is {}, but deciding anything takes at least {}, so the check stopped",
                                 limit, format_duration(spec.budget), format_duration(*seen.least_budget)),
          .next = fmt::format("set {} to {}{}", limit, rounded_up(*seen.least_budget * headroom),
                              seen.ran_whole && !spec.common.configured && spec.wants("process.wall")
                                  ? ", or compare its benchmarks one by one with --number '*'"
                                  : "")};
    }
    return {.message = fmt::format("a regression takes at least {} pairs to show, and {} allows only {}",
                                   fewest_pairs, limit, evidence.count),
            .next = fmt::format("raise {}: most comparisons take 20 to 100 pairs", limit)};
  }

  report::Finding operator()(const Judgement::Finding& finding, int fewest_pairs) const {
    const auto& [rule, evidence] = finding;
    if (evidence.hold != nullptr || evidence.series != nullptr || evidence.accept != nullptr)
      return describe_number(spec, seen, finding);
    if (evidence.reason == Reason::collecting_failed) {
      result.next = seen.collection_error->next;
      return with_log(seen.collection_error->text);
    }
    if (rule == &rules::control_failed) return failed_control(result.controls.at(evidence.count));
    if (rule == &rules::shape_changed) return shape_change(*seen.shape_change);
    if (rule == &rules::budget_too_small) return small_budget(evidence, fewest_pairs);
    if (rule == &rules::nothing_compared)
      return {.message = "none of the numbers is in the base, so nothing was compared",
              .next = "give the base head's copy of the benchmark with " + key("overlay")};
    if (rule == &rules::read_as_text)
      return {.message = seen.read_as_text.front() + ", so it was read as text",
              .next = fmt::format("mend the JSON, or set {} to text", key("format"))};
    const bool in_base = evidence.reason == Reason::in_base;
    const auto& rows = in_base ? seen.unread_in_base : seen.unread;
    return {.message = fmt::format("{} of {} output could not be read", plural(rows.size(), "line"),
                                   in_base ? "the other side's" : "the"),
            .detail = last_lines(join(rows, "\n"), 5),
            .next = "keep other output off the results' lines or, if it is no result, remove it with " +
                    key("drop")};
  }
};

void describe_rules(const Spec& spec, const std::vector<Target>& targets,
                    std::vector<report::Number>& numbers) {
  constexpr std::size_t most_promises = 12;
  std::unordered_map<std::string_view, std::vector<std::string>> promises;
  for (const auto& target : targets) {
    const NumberRule& hold = *target.hold;
    auto& words = promises[target.series->name()];
    if (words.size() >= most_promises) continue;
    if (hold.quote) words.push_back(fmt::format("{} says {}", hold.doc, as_quoted(hold, hold.quote->digits)));
    if (!hold.quote && hold.max) words.push_back("max " + written(*hold.max));
    if (!hold.quote && hold.min) words.push_back("min " + written(*hold.min));
    if (hold.spread) words.push_back("spread " + percent(*hold.spread));
    if (target.paired)
      words.push_back((spec.since.empty() ? "regress " : "drift ") + written(target.threshold));
  }
  for (auto& number : numbers) number.promise = join(promises[number.name], ", ");
}

/// What held, in a few words.
std::string summarise_held(const report::CheckResult& result) {
  std::vector<std::string> parts;
  for (const auto& number : result.numbers) {
    if (!number.verdict) continue;
    const std::string seen = number.comparison
                                 ? fmt::format("{}{}", number.comparison->change >= 0 ? "+" : "",
                                               percent(number.comparison->change))
                                 : numbers::format_quantity(number.median, number.unit);
    parts.push_back(fmt::format("{} {} ({})", number.name, seen, number.promise));
  }
  return join_some(parts, 2);
}

std::string summarise_repetition(const Observations& seen, const std::vector<report::Number>& numbers) {
  std::map<std::string, std::size_t> counts{{"ignored", seen.ignored.size()}};
  for (const auto& number : numbers) ++counts[number.stability];
  std::vector<std::string> parts;
  for (const char* word : {"unstable", "stable", "constant", "ignored"}) {
    if (counts[word] != 0) parts.push_back(fmt::format("{} {}", counts[word], word));
  }
  return fmt::format("{} found in {} runs: {}", plural(numbers.size() + seen.ignored.size(), "number"),
                     seen.head.runs(), join(parts, ", "));
}

std::string result_word(const report::Rule& gravest) {
  if (gravest.effect != report::Effect::broken)
    return gravest.effect == report::Effect::untrusted ? "UNTRUSTED" : "INCONCLUSIVE";
  if (&gravest == &rules::shape_changed) return "SHAPE-CHANGED";
  if (&gravest == &rules::regression) return "REGRESSED";
  if (&gravest == &rules::drift) return "DRIFTED";
  if (&gravest == &rules::limit_exceeded) return "BEYOND-LIMIT";
  return &gravest == &rules::stale_quote ? "STALE" : "UNSTABLE";
}

bool breaks_inherited_rule(const Judgement::Finding& finding) {
  const NumberRule* hold = finding.evidence.hold;
  return hold != nullptr && hold->is_inherited && finding.rule->effect >= report::Effect::untrusted;
}

/// With room for the next run's noise.
numbers::Quantity allowance_for(const Evidence& evidence) {
  const report::Comparison& seen = *evidence.comparison;
  if (seen.base_median == 0) return {std::abs(evidence.number->max), evidence.number->unit};
  const double percentage = std::ceil(110 * std::max(seen.change, seen.high.value_or(0)) - 1e-6) + 1;
  return {seen.higher_is_better ? std::min(percentage, 99.9) : percentage, "%"};
}

/// "add to the check `accept: […]`", for its regressions and for what breaks only the base's rules.
/// `finding` gets the same entries as data.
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

std::string after_regression(const Spec& spec, const Observations& seen, const Judgement& judged,
                             report::Finding& first) {
  if (!spec.common.configured) return "profile both sides; --html FILE shows every pair";
  return fmt::format("{}; if it is deliberate, {}",
                     seen.only_uncommitted ? "look for the cause in `git diff HEAD`"
                                           : fmt::format("find the commit with `{} --good {}`",
                                                         holdfast_command(spec.common, "bisect"),
                                                         short_commit(seen.base_commit)),
                     accept_advice(spec, judged, first));
}

}  // namespace

std::optional<std::string> summarise_numbers(const report::CheckResult& result) {
  const auto compared =
      std::ranges::count_if(result.numbers, [](const auto& number) { return number.comparison.has_value(); });
  const bool tally_tells_all = std::ranges::all_of(result.findings, [](const report::Finding& finding) {
    if (finding.level == report::Level::error)
      return finding.is(rules::regression) || finding.is(rules::drift) || finding.is(rules::not_ruled_out);
    return !finding.is(rules::base_unmeasured) && !finding.is(rules::number_unpaired) &&
           !finding.is(rules::quote_unstable);
  });
  const auto identical = std::ranges::count(result.numbers, false, &report::Number::measured);
  if (identical > 0 && tally_tells_all && (compared > 0 || result.verdict == report::Verdict::held)) {
    return fmt::format("{}{} not timed, as both sides run the same program",
                       compared > 0 ? report::headline(result) + "; " : "", plural(identical, "number"));
  }
  if (compared > 2 && tally_tells_all) return report::headline(result);
  return result.verdict == report::Verdict::held ? std::optional(summarise_held(result)) : std::nullopt;
}

report::CheckResult describe(const Spec& spec, const Observations& seen, const Judgement& judged) {
  report::CheckResult result = blank_result(spec.common, "bench");
  result.runs = spec.common.run.empty() ? 0 : seen.head.runs() + seen.base.runs();
  result.seed = seen.seed;
  result.numbers = judged.numbers;
  describe_rules(spec, judged.targets, result.numbers);
  describe_circumstances(spec, seen, result);
  if (judged.controls) result.controls = describe_controls(spec, seen, judged);
  const auto* gravest = judged.gravest();
  report::Finding headline;
  for (const auto& finding : judged.findings) {
    const auto& text =
        result.add(*finding.rule, CheckDescriber{spec, seen, result}(finding, judged.fewest_pairs));
    if (&finding == gravest) headline = text;
  }
  result.result = gravest != nullptr ? result_word(*gravest->rule) : spec.holds.empty() ? "STABLE" : "HELD";
  const auto is_timed = [&](const Target& target) {
    return !is_identical(seen, *target.series) || target.hold->has_limit();
  };
  if (gravest == nullptr && !judged.targets.empty() && std::ranges::none_of(judged.targets, is_timed))
    result.result = "IDENTICAL";
  if (spec.holds.empty() && (gravest == nullptr || gravest->rule == &rules::unstable_number)) {
    result.summary = summarise_repetition(seen, result.numbers);
    if (gravest != nullptr)
      result.next =
          "do more work in each run or use a quieter machine; leave out numbers you do not quote with " +
          spelled_key(spec.common, "ignore");
  }
  if (result.summary.empty()) result.summary = summarise_numbers(result).value_or(headline.message);
  if (result.next.empty() && gravest != nullptr) {
    const auto first = std::ranges::find(result.findings, rules::regression.id, &report::Finding::rule);
    result.next = gravest->rule == &rules::regression && first != result.findings.end()
                      ? after_regression(spec, seen, judged, *first)
                      : headline.next;
  }
  if (std::ranges::any_of(judged.findings, breaks_inherited_rule)) {
    auto& loosened =
        result.raise(report::rules::policy_loosened, "the change loosens or removes a rule that it breaks");
    result.next = "put the rule back or, if it is deliberate, " + accept_advice(spec, judged, loosened);
  }
  return result;
}

}  // namespace holdfast::checks::bench
