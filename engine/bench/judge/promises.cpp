#include <algorithm>
#include <cmath>
#include <limits>
#include <set>
#include <span>
#include <tuple>
#include <unordered_map>

#include "engine/bench/judge/judge.hpp"
#include "engine/bench/judge/stages.hpp"
#include "engine/bench/rules.hpp"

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
    if (target.paired && is_identical(seen, *target.series)) number.measured = false;
    if (target.paired && !number.measured) assess_pairs(paired_test);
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
    auto& comparison =
        number.comparison.emplace(paired_test.comparison(paired.head.empty() ? unstaged() : paired));
    comparison.pairs = static_cast<int>(paired.head.size());
    if (paired.head.empty()) comparison.low = comparison.high = std::nullopt;
    comparison.base_samples = values_apart(seen, *target.base);
    for (double& value : comparison.base_samples) value *= target.base_scale;
    comparison.base_median = stats::median(comparison.base_samples);
    if (target.method.relinked && target.is_speed)
      comparison.layouts = seen.benchmarks[target.series->benchmark].layout_count;
    number.pairing = pairing_of(target.method.placement);
    if (spec.pairing == report::Pairing::together && target.is_speed &&
        (number.pairing != spec.pairing || !cpu_time_stands_for(seen, target)))
      raise(number.pairing != spec.pairing ? rules::paired_in_turn : rules::waits_unseen);

    const Decision decision = paired_test.decide(paired);
    const bool is_exact = paired_test.is_exact(paired);
    const bool is_confirmed = is_exact || step_after(spec, seen, target, decision).need == Need::nothing;
    if (is_confirmed && decision.conclusion == Conclusion::held) return;
    if (is_confirmed && decision.conclusion == Conclusion::broken) {
      if (decision.by_outliers)
        std::tie(comparison.change, comparison.low, comparison.high) =
            std::tuple(change_of_mean(paired), std::nullopt, std::nullopt);
      return raise(rules::regression, is_exact               ? Reason::exact
                                      : decision.by_outliers ? Reason::outliers
                                                             : Reason::usual);
    }
    PairedTest::is_coarse(paired) ? raise(rules::too_coarse) : admit_doubt(decision, comparison);
  }

  /// For a stage that has had no pair yet, the runs before it give a first idea.
  PairedValues unstaged() const {
    PairedValues paired = *target.paired;
    paired.head = {stats::median(values_apart(seen, *target.series))};
    paired.base = {stats::median(values_apart(seen, *target.base)) * target.base_scale};
    return paired;
  }

  void admit_doubt(const Decision& decision, report::Comparison& comparison) {
    using enum report::Doubt;
    const PairedValues& paired = *target.paired;
    const double bound = bound_to_rule_out(*target.hold, comparison.threshold);
    const double most =
        std::max(comparison.high.value_or(HUGE_VAL), decision.by_outliers ? change_of_mean(paired) : 0);
    comparison.doubt = !comparison.high                                            ? few_pairs
                       : decision.by_outliers                                      ? outliers
                       : decision.conclusion != Conclusion::open                   ? unconfirmed
                       : *comparison.high - *comparison.low < comparison.threshold ? near_threshold
                                                                                   : noise;
    if (seen.ended_early) return void(number.verdict = std::max(*number.verdict, Verdict::inconclusive));
    const bool is_grave = std::isfinite(bound) && (most >= bound || comparison.low > comparison.threshold);
    raise(is_grave ? rules::not_ruled_out : rules::undecided,
          is_out_of_runs(spec, seen, target) ? Reason::out_of_runs
          : !seen.benchmarks.empty() && seen.benchmarks[target.series->benchmark].was_left ? Reason::straggler
          : seen.left_close_calls && !is_grave ? Reason::red_already
                                               : Reason::usual);
  }
};

/// Whether a comparison that needs the test had no way of going red.
bool starved(const Spec& spec, const Observations& seen, const Target& target,
             const PairedTest& paired_test) {
  if (!target.paired || paired_test.is_exact(*target.paired) || is_identical(seen, *target.series))
    return false;
  const int fewest = paired_test.fewest_pairs(*target.paired);
  const bool cut_short = std::ssize(target.paired->head) < fewest &&
                         paired_test.decide(*target.paired).conclusion == Conclusion::open;
  return cut_short || std::max(spec.max_runs, spec.runs) < fewest;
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
    if (target.paired && !is_identical(seen, *target.series)) comparisons.push_back(&*target.paired);
  }
  return {comparisons, spec.runs};
}

double bound_to_rule_out(const NumberRule& hold, double threshold) {
  return std::max(hold.rule_out.value_or(std::max(4 * threshold, 0.2)), threshold);
}

void judge_targets(const Spec& spec, const Observations& seen, Judgement& judged) {
  const PairedTest paired_test = paired_test_of(spec, seen, judged.targets);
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
      judged.targets, [&](const Target& target) { return starved(spec, seen, target, paired_test); });
  if (hungry == judged.targets.end() || seen.ended_early) return;
  judged.fewest_pairs = paired_test.fewest_pairs(*hungry->paired);
  const bool by_count =
      std::max(spec.max_runs, spec.runs) < judged.fewest_pairs || is_out_of_runs(spec, seen, *hungry);
  judged.raise(rules::budget_too_small,
               {.reason = by_count ? Reason::out_of_runs : Reason::usual,
                .count = spec.max_runs < judged.fewest_pairs ? static_cast<std::size_t>(spec.max_runs)
                                                             : hungry->paired->head.size()});
}

}  // namespace holdfast::checks::bench
