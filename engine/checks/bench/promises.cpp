#include <algorithm>
#include <cmath>
#include <limits>
#include <set>
#include <span>
#include <unordered_map>

#include "engine/checks/bench/judge.hpp"
#include "engine/checks/bench/rules.hpp"

namespace holdfast::checks::bench {
namespace {

using report::Verdict;

enum class Bound { upper, lower };

bool violates(double value, double limit, Bound bound) {
  return bound == Bound::upper ? stats::exceeds(value, limit) : stats::exceeds(limit, value);
}

/// A limit is settled by the first runs only if they leave no doubt, because a slow spell outlasts them.
Conclusion early_conclusion(const Spec& spec, const Series& series, double limit, Bound bound) {
  const auto first = stats::summarise(
      std::span(series.values).first(std::min(series.values.size(), static_cast<std::size_t>(spec.runs))));
  const double worst = bound == Bound::upper ? first.max : first.min;
  const double best = bound == Bound::upper ? first.min : first.max;
  if (!violates(worst, limit, bound)) return Conclusion::held;
  const bool off_by_two = std::abs(best - limit) >= std::abs(limit) * (bound == Bound::upper ? 1 : 0.5);
  return violates(best, limit, bound) && (first.spread == 0 || off_by_two) ? Conclusion::broken
                                                                           : Conclusion::open;
}

bool is_out_of_runs(const Spec& spec, const Observations& seen, const Target& target) {
  return std::ssize(seen.schedule ? target.paired->head : target.series->values) >= spec.max_runs;
}

/// Judges one target, and notes the outcome on its number.
struct Assessor {
  const Spec& spec;
  const Observations& seen;
  const Target& target;
  report::Number& number;
  Judgement& judged;

  void assess(const PairedTest& paired_test) {
    const NumberRule& hold = *target.hold;
    if (hold.quote || hold.has_limit() || target.paired)
      number.verdict = number.verdict.value_or(Verdict::held);
    auto [min, max] = std::pair(target.min, target.max);
    // The margin is for noise.
    if (hold.quote && hold.quote->bound.empty() && number.is_constant()) {
      const double scale = 1 / in_quoted_unit(1, *target.series, hold);
      min = (hold.quote->quoted.value - hold.quote->step / 2) * scale;
      max = (hold.quote->quoted.value + hold.quote->step / 2) * scale;
    }
    if (max) assess_limit(*max, number.max_limit, Bound::upper);
    if (min) assess_limit(*min, number.min_limit, Bound::lower);
    if (hold.spread && stats::classify({.spread = number.spread}, *hold.spread) == stats::Stability::unstable)
      raise(rules::spread_exceeded);
    if (target.paired) assess_pairs(paired_test);
  }

  void raise(const report::Rule& rule, Reason reason = Reason::usual) {
    number.verdict = std::max(*number.verdict, report::verdict_of(rule.effect));
    judged.raise(rule, {.hold = target.hold,
                        .series = target.series,
                        .reason = reason,
                        .target = &target,
                        .number = &number,
                        .comparison = number.comparison});
  }

  void assess_limit(double limit, std::optional<double>& tightest, Bound bound) {
    if (!tightest || violates(*tightest, limit, bound)) tightest = limit;
    const Conclusion early = early_conclusion(spec, *target.series, limit, bound);
    // A figure's other bound may have called for more runs, and then both go by all of them.
    const bool is_open = early == Conclusion::open || (early == Conclusion::held && target.hold->quote);
    if (is_open ? !violates(number.median, limit, bound) : early == Conclusion::held) return;
    if (!target.hold->quote)
      return raise(rules::limit_exceeded, bound == Bound::upper ? Reason::usual : Reason::below_min);
    // A bound that every run breaks is false, however they vary.
    const bool is_bound = !(target.max && target.min);
    const bool all_beyond = violates(bound == Bound::upper ? number.min : number.max, limit, bound);
    raise(number.is_unstable() && !(is_bound && all_beyond) ? rules::quote_unstable : rules::stale_quote);
  }

  void assess_pairs(const PairedTest& paired_test) {
    const PairedValues& paired = *target.paired;
    auto& comparison = number.comparison.emplace(paired_test.comparison(paired));
    comparison.base_samples = values_apart(seen, *target.base);
    for (double& value : comparison.base_samples) value *= target.base_scale;
    comparison.base_median = stats::median(comparison.base_samples);
    if (target.relinked) comparison.layouts = seen.benchmarks[target.series->benchmark].layout_count;
    number.pairing = pairing_of(target.placement);
    if (spec.pairing == report::Pairing::together &&
        (number.pairing != spec.pairing || !cpu_time_stands_for(seen, target)))
      raise(number.pairing != spec.pairing ? rules::paired_in_turn : rules::waits_unseen);

    const Conclusion conclusion = paired_test.decide(paired).conclusion;
    if (conclusion == Conclusion::broken)
      return raise(rules::regression, paired_test.is_exact(paired) ? Reason::exact : Reason::usual);
    if (conclusion != Conclusion::held && PairedTest::is_coarse(paired)) {
      raise(rules::too_coarse);
    } else if (conclusion == Conclusion::open && seen.ended_early) {
      number.verdict = std::max(*number.verdict, Verdict::inconclusive);
    } else if (conclusion == Conclusion::open) {
      const auto& rule_out = target.hold->rule_out;
      const bool unbounded =
          rule_out && (!comparison.high || *comparison.high >= std::max(*rule_out, comparison.threshold));
      raise(unbounded ? rules::not_ruled_out : rules::undecided,
            is_out_of_runs(spec, seen, target) ? Reason::out_of_runs : Reason::usual);
    }
    if (paired_test.has_tail(paired)) raise(rules::tail);
  }
};

/// Whether a comparison that needs the test had no way of going red.
bool starved(const Spec& spec, const Target& target, const PairedTest& paired_test) {
  if (!target.paired || paired_test.is_exact(*target.paired)) return false;
  const bool cut_short = std::ssize(target.paired->head) < paired_test.fewest_pairs() &&
                         paired_test.decide(*target.paired).conclusion == Conclusion::open;
  return cut_short || std::max(spec.max_runs, spec.runs) < paired_test.fewest_pairs();
}

}  // namespace

bool has_open_limit(const Spec& spec, const Target& target) {
  return (target.max &&
          early_conclusion(spec, *target.series, *target.max, Bound::upper) == Conclusion::open) ||
         (target.min &&
          early_conclusion(spec, *target.series, *target.min, Bound::lower) == Conclusion::open);
}

PairedTest paired_test_of(const Spec& spec, const Observations& seen, const std::vector<Target>& targets) {
  std::vector<const PairedValues*> comparisons;
  for (const auto& target : targets) {
    if (target.paired) comparisons.push_back(&*target.paired);
  }
  // A suite's benchmark may be tested on three sets of its pairs, each in one layout and in several.
  return {comparisons, spec.runs, seen.schedule ? 6U : spec.pairing ? 2U : 1U};
}

void judge_targets(const Spec& spec, const Observations& seen, Judgement& judged) {
  const PairedTest paired_test = paired_test_of(spec, seen, judged.targets);
  judged.fewest_pairs = paired_test.fewest_pairs();
  std::erase_if(judged.targets, [&](const Target& target) { return !is_ours(seen, *target.series); });
  std::unordered_map<std::string_view, report::Number*> numbers;
  for (auto& number : judged.numbers) numbers[number.name] = &number;
  const auto first_finding = std::ssize(judged.findings);
  for (const auto& target : judged.targets)
    Assessor{spec, seen, target, *numbers.at(target.series->name()), judged}.assess(paired_test);
  // What breaks head's own rule too is told once.
  std::set<std::pair<const report::Rule*, const Series*>> by_own_rule;
  for (const auto& [rule, evidence] : judged.findings) {
    if (evidence.hold != nullptr && !evidence.hold->is_inherited) by_own_rule.emplace(rule, evidence.series);
  }
  const auto is_repeat = [&](const Judgement::Finding& each) {
    return each.evidence.hold->is_inherited && by_own_rule.contains({each.rule, each.evidence.series});
  };
  judged.findings.erase(
      std::remove_if(judged.findings.begin() + first_finding, judged.findings.end(), is_repeat),
      judged.findings.end());
  // The first finding heads the report, so it must be the worst.
  std::ranges::stable_sort(judged.findings.begin() + first_finding, judged.findings.end(), std::greater(),
                           [](const Judgement::Finding& finding) {
                             const auto& comparison = finding.evidence.number->comparison;
                             constexpr double most = std::numeric_limits<double>::max();
                             const bool is_open =
                                 finding.rule == &rules::undecided || finding.rule == &rules::not_ruled_out;
                             return std::pair(!is_open, !comparison ? most
                                                        : is_open   ? comparison->high.value_or(most)
                                                                    : comparison->change);
                           });

  const auto hungry = std::ranges::find_if(
      judged.targets, [&](const Target& target) { return starved(spec, target, paired_test); });
  if (hungry == judged.targets.end() || seen.ended_early) return;
  const bool by_count =
      std::max(spec.max_runs, spec.runs) < judged.fewest_pairs || is_out_of_runs(spec, seen, *hungry);
  judged.raise(rules::budget_too_small,
               {.reason = by_count ? Reason::out_of_runs : Reason::usual,
                .count = spec.max_runs < judged.fewest_pairs ? static_cast<std::size_t>(spec.max_runs)
                                                             : hungry->paired->head.size()});
}

}  // namespace holdfast::checks::bench
