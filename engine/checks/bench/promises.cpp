#include <holdfast/checks/bench/promises.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <unordered_map>

#include <fmt/format.h>

#include <holdfast/base/text.hpp>
#include <holdfast/checks/bench/placement.hpp>
#include <holdfast/checks/bench/repetition.hpp>
#include <holdfast/checks/bench/rules.hpp>
#include <holdfast/stats/summary.hpp>

namespace holdfast::checks::bench {
namespace {

using report::Verdict;

enum class Bound { upper, lower };

bool violates(double value, double limit, Bound bound) {
  return bound == Bound::upper ? stats::exceeds(value, limit) : stats::exceeds(limit, value);
}

/// A limit is settled by the first runs only if they leave no doubt, because a slow spell outlasts them.
Standing early_standing(const Spec& spec, const Series& series, double limit, Bound bound) {
  const auto first = stats::summarise(
      std::span(series.values).first(std::min(series.values.size(), static_cast<std::size_t>(spec.runs))));
  const double worst = bound == Bound::upper ? first.max : first.min;
  const double best = bound == Bound::upper ? first.min : first.max;
  if (!violates(worst, limit, bound)) return Standing::held;
  const bool off_by_two = std::abs(best - limit) >= std::abs(limit) * (bound == Bound::upper ? 1 : 0.5);
  return violates(best, limit, bound) && (first.spread == 0 || off_by_two) ? Standing::broken
                                                                           : Standing::open;
}

std::string written(const numbers::Quantity& quantity) {
  return numbers::format_quantity(quantity.value, quantity.unit);
}

bool is_out_of_runs(const Spec& spec, const Observations& seen, const Target& target) {
  return std::ssize(seen.schedule ? target.contest->head : target.series->values) >= spec.max_runs;
}

/// Judges one target, and notes the outcome on its number.
class Assessor {
 public:
  Assessor(const Spec& spec, const Observations& seen, const Target& target, report::Number& number,
           report::Check& result)
      : spec_(spec), seen_(seen), target_(target), hold_(*target.hold), number_(number), result_(result) {}

  void assess(const Referee& referee) {
    if (hold_.quote) promise(fmt::format("{} says {}", hold_.doc, quoted(hold_.quote->digits)));
    if (target_.max) assess_limit(*target_.max, *hold_.max, Bound::upper);
    if (target_.min) assess_limit(*target_.min, *hold_.min, Bound::lower);
    if (hold_.spread) assess_spread();
    if (target_.contest) assess_contest(referee);
  }

 private:
  void promise(const std::string& words) {
    number_.promise += number_.promise.empty() ? words : ", " + words;
    number_.verdict = number_.verdict.value_or(Verdict::held);
  }

  report::Finding& raise(const report::Rule& rule, Verdict verdict, const std::string& message) {
    number_.verdict = std::max(*number_.verdict, verdict);
    return raise_on(result_, rule, hold_.place, number_.name, message);
  }

  std::string shown(double value) const { return numbers::format_quantity(value, number_.unit); }
  std::string quoted(const std::string& digits) const {
    const std::string& unit = hold_.quote->quoted.unit;
    return fmt::format("{}{}{}", digits, unit.empty() || unit == "%" ? "" : " ", unit);
  }

  void assess_limit(double limit, const numbers::Quantity& as_written, Bound bound) {
    const char* key = bound == Bound::upper ? "max" : "min";
    auto& shown_limit = bound == Bound::upper ? number_.max_limit : number_.min_limit;
    if (!shown_limit || violates(*shown_limit, limit, bound)) shown_limit = limit;
    if (!hold_.quote) promise(fmt::format("{} {}", key, written(as_written)));
    const Standing early = early_standing(spec_, *target_.series, limit, bound);
    if (early == Standing::held || (early == Standing::open && !violates(number_.median, limit, bound)))
      return;

    // A bound that every run breaks is false, however they vary.
    const bool is_bound = !(target_.max && target_.min);
    const bool all_beyond = violates(bound == Bound::upper ? number_.min : number_.max, limit, bound);
    if (hold_.quote && number_.stability == "unstable" && !(is_bound && all_beyond)) {
      raise(
          rules::quote_unstable, Verdict::inconclusive,
          fmt::format("{}, so {} in {} is neither confirmed nor replaced",
                      describe_instability(number_, spec_.tolerance), quoted(hold_.quote->digits), hold_.doc))
          .next = "do more work in each run, raise `tolerance`, or quote a bound with max or min";
      return;
    }
    if (hold_.quote) {
      const double measured = in_quoted_unit(number_.median, *target_.series, hold_);
      const std::string fresh = quoted(numbers::restate(*hold_.quote, measured));
      raise(rules::stale_quote, Verdict::broken,
            fmt::format("is {}, but {} says {}", written({measured, hold_.quote->quoted.unit}), hold_.doc,
                        quoted(hold_.quote->digits)))
          .next =
          fmt::format("write {} there, or run: holdfast update {}", fresh, shell_quote(spec_.common.name));
      return;
    }
    const auto in_rule_unit = numbers::convert(number_.median, number_.unit, as_written.unit);
    std::string median = in_rule_unit ? written({*in_rule_unit, as_written.unit}) : shown(number_.median);
    if (median == written(as_written)) median = trim(fmt::format("{:.12g} {}", number_.median, number_.unit));
    raise(rules::limit_exceeded, Verdict::broken,
          fmt::format("is {}, {} its {} of {} (the median of {})", median,
                      bound == Bound::upper ? "above" : "below", key, written(as_written),
                      plural(number_.samples.size(), "run")));
  }

  void assess_spread() {
    promise("spread " + percent(*hold_.spread));
    if (stats::classify({.spread = number_.spread}, *hold_.spread) != stats::Stability::unstable) return;
    raise(rules::spread_exceeded, Verdict::broken,
          fmt::format("has a spread of {} in {} runs, above its {}",
                      number_.spread ? percent(*number_.spread) : "more than its median of zero", spec_.runs,
                      percent(*hold_.spread)));
  }

  /// Under shifting load the two medians tell another story than the pairs, and only the pairs count.
  std::string worsening(const report::Comparison& comparison) const {
    const auto medians = fmt::format("{} to {}", shown(comparison.base_median), shown(number_.median));
    if (comparison.base_median == 0) return "worse: " + medians;
    const bool agree =
        std::abs(std::abs(number_.median / comparison.base_median - 1) - comparison.change) < 0.02;
    return fmt::format("{} worse{}", percent(comparison.change),
                       agree ? ": " + medians : " in the median pair");
  }

  const report::Comparison& describe_contest(const Referee& referee) {
    auto& comparison = number_.comparison.emplace(referee.comparison(*target_.contest));
    comparison.base_samples = values_apart(seen_, *target_.base);
    for (double& value : comparison.base_samples) value *= target_.base_scale;
    comparison.base_median = stats::median(comparison.base_samples);
    if (target_.relinked) comparison.layouts = seen_.benchmarks[target_.series->benchmark].layout_count;
    number_.pairing = pairing_of(target_.placement);
    if (spec_.pairing != report::Pairing::together) return comparison;
    if (number_.pairing != spec_.pairing) {
      raise(rules::paired_in_turn, Verdict::held,
            "was paired in turn: it has no CPU time, has a limit, or failed beside its twin");
    } else if (!cpu_time_stands_for(seen_, target_)) {
      raise(rules::waits_unseen, Verdict::held,
            "was judged by CPU time, but runs alone show that it also waits or uses threads")
          .next = fmt::format("leave {} at auto", setting(spec_, "pairing"));
    }
    return comparison;
  }

  std::string layout_remark(const report::Comparison& comparison) const {
    // Larger shifts happen, but too seldom to cast doubt on every finding.
    constexpr double usual_shift = 0.25;
    if (comparison.layouts > 0)
      return fmt::format("confirmed over {} code layouts of each side", comparison.layouts);
    const bool is_timing = numbers::is_time(number_.unit) || comparison.higher_is_better;
    const bool may_be_linked =
        seen_.schedule ? seen_.benchmarks[target_.series->benchmark].layouts == Layouts::unavailable
                       : !spec_.common.setup.empty() || seen_.ran_whole;
    return is_timing && may_be_linked && spec_.rival.empty() && comparison.change < usual_shift
               ? "seen in one code layout of each side, as no other could be linked: code that only moved "
                 "can differ this much"
               : "";
  }

  void raise_undecided(const report::Comparison& comparison) {
    const std::string doubt =
        comparison.high ? fmt::format("up to {} worse", percent(*comparison.high)) : "worse";
    const bool unbounded =
        hold_.rule_out &&
        (!comparison.high || *comparison.high >= std::max(*hold_.rule_out, comparison.threshold));
    raise(unbounded ? rules::not_ruled_out : rules::undecided,
          unbounded ? Verdict::untrusted : Verdict::inconclusive,
          fmt::format("may be {}: {} did not {} (best guess {}; {} allowed)", doubt,
                      plural(static_cast<std::size_t>(comparison.pairs), "pair"),
                      unbounded ? "rule out " + percent(*hold_.rule_out) : "settle it",
                      percent(comparison.change), written(target_.threshold)))
        .next = fmt::format("raise {}, or use a quieter machine",
                            setting(spec_, is_out_of_runs(spec_, seen_, target_) ? "max_runs" : "budget"));
  }

  void assess_contest(const Referee& referee) {
    const Contest& contest = *target_.contest;
    promise("regress " + written(target_.threshold));
    const auto& comparison = describe_contest(referee);
    const Standing standing = referee.decide(contest).standing;
    const std::size_t pairs = contest.head.size();
    if (standing == Standing::broken) {
      const std::string interval = referee.is_exact(contest) || !comparison.low
                                       ? ""
                                       : fmt::format("{} to {} in {} pairs; ", percent(*comparison.low),
                                                     percent(*comparison.high), pairs);
      raise(rules::regression, Verdict::broken,
            fmt::format("is {} ({}{} allowed)", worsening(comparison), interval, written(target_.threshold)))
          .detail = referee.is_exact(contest) ? "" : layout_remark(comparison);
    } else if (standing != Standing::held && Referee::is_coarse(contest)) {
      raise(rules::too_coarse, Verdict::untrusted,
            fmt::format("is printed in steps of {}, too coarse to see {} of {}", shown(contest.step),
                        written(target_.threshold), shown(comparison.base_median)))
          .next = "print more digits, do more work in each run, or raise the threshold";
    } else if (standing == Standing::open && seen_.ended_early) {
      number_.verdict = std::max(*number_.verdict, Verdict::inconclusive);
    } else if (standing == Standing::open) {
      raise_undecided(comparison);
    }
    if (standing != Standing::broken && referee.has_tail(contest)) {
      raise(rules::tail, Verdict::held,
            "has a tail: some runs are far worse than the base's, though the median is not")
          .next = "see the runs with --html FILE";
    }
  }

  const Spec& spec_;
  const Observations& seen_;
  const Target& target_;
  const Hold& hold_;
  report::Number& number_;
  report::Check& result_;
};

/// Whether a comparison that needs the test had no way of going red.
bool starved(const Spec& spec, const Target& target, const Referee& referee) {
  if (!target.contest || referee.is_exact(*target.contest)) return false;
  const bool cut_short = std::ssize(target.contest->head) < referee.fewest_pairs() &&
                         referee.decide(*target.contest).standing == Standing::open;
  return cut_short || std::max(spec.max_runs, spec.runs) < referee.fewest_pairs();
}

}  // namespace

bool has_open_limit(const Spec& spec, const Target& target) {
  return (target.max && early_standing(spec, *target.series, *target.max, Bound::upper) == Standing::open) ||
         (target.min && early_standing(spec, *target.series, *target.min, Bound::lower) == Standing::open);
}

Referee referee_of(const Spec& spec, const Observations& seen, const std::vector<Target>& targets) {
  std::vector<const Contest*> contests;
  for (const auto& target : targets) {
    if (target.contest) contests.push_back(&*target.contest);
  }
  // A suite's benchmark may be tested on three sets of its pairs, each in one layout and in several.
  return {contests, spec.runs, seen.schedule ? 6U : spec.pairing ? 2U : 1U};
}

void judge_promises(const Spec& spec, const Observations& seen, const std::vector<Target>& targets,
                    report::Check& result) {
  const Referee referee = referee_of(spec, seen, targets);
  std::unordered_map<std::string_view, report::Number*> numbers;
  for (auto& number : result.numbers) numbers[number.name] = &number;
  const auto first_finding = std::ssize(result.findings);
  for (const auto& target : targets) {
    if (is_ours(seen, *target.series))
      Assessor(spec, seen, target, *numbers.at(target.series->name()), result).assess(referee);
  }
  // The first finding heads the report, so it must be the worst.
  const auto change_of = [&](const report::Finding& finding) {
    const auto& comparison = numbers.at(finding.subject)->comparison;
    return comparison ? comparison->change : std::numeric_limits<double>::max();
  };
  std::stable_sort(result.findings.begin() + first_finding, result.findings.end(),
                   [&](const auto& a, const auto& b) { return change_of(a) > change_of(b); });

  const auto hungry = std::find_if(targets.begin(), targets.end(), [&](const Target& target) {
    return is_ours(seen, *target.series) && starved(spec, target, referee);
  });
  if (hungry == targets.end() || seen.ended_early) return;
  const bool by_count =
      std::max(spec.max_runs, spec.runs) < referee.fewest_pairs() || is_out_of_runs(spec, seen, *hungry);
  result
      .raise(rules::budget_too_small,
             fmt::format("a regression takes at least {} pairs to show, and {} allows only {}",
                         referee.fewest_pairs(), setting(spec, by_count ? "max_runs" : "budget"),
                         spec.max_runs < referee.fewest_pairs() ? static_cast<std::size_t>(spec.max_runs)
                                                                : hungry->contest->head.size()))
      .next = fmt::format("raise {}: most comparisons take 20 to 100 pairs",
                          setting(spec, by_count ? "max_runs" : "budget"));
}

}  // namespace holdfast::checks::bench
