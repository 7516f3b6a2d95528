// The words for a finding about one number.
#include "engine/bench/report/wording.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/bench/rules.hpp"
#include "engine/markdown/quotes.hpp"
#include "engine/numbers/scale.hpp"
#include "engine/report/changes.hpp"

namespace holdfast::checks::bench {
namespace {

std::string unit_advice(const numbers::Quantity& written, const std::string& unit) {
  if (written.unit.empty())
    return "add the unit that you mean, as in " + numbers::format_quantity(written.value, unit);
  if (unit.empty()) return "leave the unit out, and give the amount as the number is printed";
  if (lower(written.unit) == lower(unit))
    return "b may mean bits, and B means bytes: print the number with bit or B in its unit";
  return "write the amount in " + unit;
}

report::Finding says(std::string message, std::string next = {}, std::string detail = {}) {
  return {.message = std::move(message), .detail = std::move(detail), .next = std::move(next)};
}

struct NumberDescriber : Evidence {
  const Spec& spec;
  const Observations& seen;
  const report::Rule* rule;

  std::string key(std::string_view name) const { return spelled_key(spec.common, name); }
  std::string shown(double value) const { return numbers::scale_for(value, series->unit()).written(value); }

  report::Finding unmatched() const {
    std::vector<std::string> names;
    for (const auto& each : seen.head.series()) names.push_back(each.name());
    const auto cause = seen.underivable.find(hold->key);
    const std::string message =
        cause == seen.underivable.end() ? "matches no number" : "has no value: " + cause->second;
    const auto missing = std::ranges::find_if(
        hold->ratio, [&](const std::string& name) { return seen.head.find(name) == nullptr; });
    if (hold->defines_number() && missing == hold->ratio.end()) return says(message);
    const std::string close = nearest(hold->ratio.empty() ? hold->key : *missing, names);
    return says(message,
                close.empty()
                    ? "list every name with: holdfast repeat --verbose -- " + shell_join(spec.common.run)
                    : fmt::format("did you mean '{}'?", close),
                names.empty() ? "" : "the names found: " + join_some(names, 40));
  }

  report::Finding unit_mismatch() const {
    const auto unit_of = [](const Series* side) { return side->unit().empty() ? "no unit" : side->unit(); };
    if (reason == Reason::above_100_percent)
      return says("is better when higher, and cannot fall by more than 100%");
    if (reason == Reason::sides_differ)
      return says(fmt::format("has {} in head, but {} in the base", unit_of(series), unit_of(other)),
                  "give a number that measures something else a new name");
    return says(fmt::format("{} {}, which cannot be compared with {}",
                            series->unit().empty() ? "has" : "is in", unit_of(series), written(amount)),
                unit_advice(amount, series->unit()));
  }

  report::Finding commas() const {
    if (reason == Reason::list)
      return says(
          fmt::format("was read as the one number {:.0f}, but may be a list", series->values.front()),
          fmt::format("print a space after each comma of a list, or set {} to point", key("decimal_mark")));
    return says(rule == &rules::commas_assumed
                    ? "has a comma before three digits, which was taken to part thousands"
                    : "has a comma before three digits, and other numbers have decimal commas",
                fmt::format("set {} to point or comma", key("decimal_mark")));
  }

  report::Finding namesake() const {
    if (reason == Reason::in_both_streams)
      return says("matches in stdout and in stderr, and only the match in stderr is judged",
                  "narrow the pattern");
    return says("labels several numbers, and only the first is judged; the second is " +
                    written({other->values.front(), other->unit()}),
                hold->ratio.empty()
                    ? fmt::format("hold them all with '{}*', or pick one out with `match`", series->name())
                    : fmt::format("if the second is meant, name it '{}'", other->name()));
  }

  /// What kept a rule from being judged, or may have.
  report::Finding obstacle() const {
    if (rule == &rules::no_such_number) return unmatched();
    if (rule == &rules::unit_mismatch) return unit_mismatch();
    if (rule == &rules::commas_assumed || rule == &rules::decimal_mark_unknown) return commas();
    if (rule == &rules::label_repeated) return namesake();
    if (rule == &rules::number_added) return says("is new, so it was not compared");
    if (rule == &rules::number_renamed)
      return says(fmt::format("is new, and was compared with the base's {}, which is gone", other->name()),
                  spec.common.configured ? "if it measures something else and is slower, `accept` that" : "");
    if (rule == &rules::number_removed) return says("is in the base but not in head");
    if (rule == &rules::too_coarse)
      return says(fmt::format("is {}, and its rule turns on more than the first 14 digits",
                              series->first.long_digits),
                  "hold an exact value with a record check");
    if (rule == &rules::direction_unknown)
      return says("has no unit that says whether higher or lower is better",
                  spec.common.configured ? "add `better: lower` or `better: higher` to the rule"
                                         : "add --better lower or --better higher");
    if (rule == &rules::base_unmeasured)
      return says("was skipped or failed in the base, so it was not compared",
                  "if this change mends it, give the base head's copy with " + key("overlay"));
    if (rule == &rules::number_unpaired) {
      const std::string doubt = reason == Reason::in_base ? "a line of the base's output could not be read"
                                : reason == Reason::by_position
                                    ? "only its position names it, so the others may have moved"
                                    : fmt::format("the base has '{}', which head lacks", other->name());
      return says("was not compared, and may not be new: " + doubt,
                  "give each number a label of its own, and the base head's copy of the benchmark with " +
                      key("overlay"));
    }
    return says(fmt::format("is not in every run{}: run {} lacks it",
                            rule == &rules::base_unusable ? " of the base" : "", series->first_missed));
  }

  report::Finding accept_entry() const {
    if (rule == &rules::accepted)
      return says(fmt::format("is allowed to be up to {} worse in this change: {}", written(accept->up_to),
                              accept->reason));
    return says(reason == Reason::lapsed ? "has an `accept` entry that is in the base, so it has lapsed"
                                         : "has an `accept` entry, but is not compared",
                "remove the entry");
  }

  report::Finding quote() const {
    const std::string quoted = as_quoted(*hold, hold->quote->digits);
    if (rule == &rules::quote_unstable) {
      return says(fmt::format("{}, so {} in {} is neither confirmed nor replaced",
                              describe_instability(*number, spec.tolerance), quoted, hold->doc),
                  "do more work in each run, raise `tolerance`, or quote a bound with max or min");
    }
    const double measured = in_quoted_unit(number->median, *series, *hold);
    return says(
        fmt::format("is {}, but {} says {}", written({measured, hold->quote->quoted.unit}), hold->doc,
                    quoted),
        fmt::format("write {} there, or run: {}", as_quoted(*hold, markdown::restate(*hold->quote, measured)),
                    holdfast_command(spec.common, "update")));
  }

  report::Finding limit() const {
    const numbers::Quantity& limit = reason == Reason::below_min ? *hold->min : *hold->max;
    const auto in_rule_unit = numbers::convert(number->median, number->unit, limit.unit);
    std::string median = in_rule_unit ? written({*in_rule_unit, limit.unit}) : shown(number->median);
    if (median == written(limit)) median = trim(fmt::format("{:.12g} {}", number->median, number->unit));
    return says(fmt::format("is {}, {} of {} (the median of {})", median,
                            reason == Reason::below_min ? "below its min" : "above its max", written(limit),
                            plural(number->samples.size(), "run")));
  }

  std::string layout_remark() const {
    // Larger shifts happen, but too seldom to cast doubt on every finding.
    constexpr double usual_shift = 0.25;
    if (comparison->layouts > 0)
      return fmt::format("confirmed over {} code layouts of each side", comparison->layouts);
    const bool is_timing = numbers::is_time(number->unit) || comparison->higher_is_better;
    const bool may_be_linked = seen.schedule
                                   ? seen.benchmarks[series->benchmark].layouts == Layouts::unavailable
                                   : !spec.common.setup.empty() || seen.ran_whole;
    return is_timing && may_be_linked && spec.rival.empty() && comparison->change < usual_shift
               ? "seen in one code layout of each side, as no other could be linked: code that only moved "
                 "can differ this much"
               : "";
  }

  report::Finding regression() const {
    if (reason == Reason::outliers)
      return says(
          fmt::format("is {} worse in the mean, since some of its runs are far worse ({} pairs; {} allowed)",
                      percent(comparison->change), comparison->pairs, written(target->threshold)),
          "see the runs with --html FILE");
    const auto edited = seen.edited_sources.find(series->name());
    const std::string advice = edited == seen.edited_sources.end()
                                   ? ""
                                   : fmt::format(
                                         "this change edits {} too, so the benchmark may do other work: to "
                                         "compare only the code, list that under {}",
                                         edited->second, key("overlay"));
    const auto medians = fmt::format("{} to {}", shown(comparison->base_median), shown(number->median));
    // Under shifting load the two medians tell another story than the pairs, and only the pairs count.
    const std::string worse =
        comparison->base_median == 0
            ? "worse: " + medians
            : percent(comparison->change) + (report::medians_agree({number, &*comparison})
                                                 ? " worse: " + medians
                                                 : " worse in the median pair");
    const std::string interval = reason == Reason::exact || !comparison->low
                                     ? ""
                                     : fmt::format("{} to {} in {} pairs; ", percent(*comparison->low),
                                                   percent(*comparison->high), target->paired->head.size());
    return says(fmt::format("is {} ({}{} allowed)", worse, interval, written(target->threshold)), advice,
                reason == Reason::exact ? "" : layout_remark());
  }

  /// What judging a rule found.
  report::Finding outcome() const {
    if (rule == &rules::unstable_number) return says(describe_instability(*number, spec.tolerance));
    if (rule == &rules::quote_unstable || rule == &rules::stale_quote) return quote();
    if (rule == &rules::limit_exceeded) return limit();
    if (rule == &rules::regression || rule == &rules::drift) return regression();
    if (rule == &rules::spread_exceeded)
      return says(fmt::format("has a spread of {} in {} runs, above its {}",
                              number->spread ? percent(*number->spread) : "more than its median of zero",
                              spec.runs, percent(*hold->spread)));
    if (rule == &rules::paired_in_turn)
      return says("was paired in turn: it has no CPU time, has a limit, or failed beside its twin");
    if (rule == &rules::waits_unseen)
      return says("was judged by CPU time, but runs alone show that it also waits or uses threads",
                  fmt::format("leave {} at auto", key("pairing")));
    if (rule == &rules::too_coarse) {
      return says(
          fmt::format("is printed in steps of {}, too coarse to see {} of {}", shown(target->paired->step),
                      written(target->threshold), shown(comparison->base_median)),
          "print more digits, do more work in each run, or raise the threshold");
    }
    const std::string remedy =
        reason == Reason::red_already ? "mend or accept the regression, and this gets the rest of the budget"
        : reason == Reason::straggler
            ? "it costs far more than the other benchmarks, so add --strict to spend the whole budget on it"
            : fmt::format("raise {}, or use a quieter machine",
                          key(reason == Reason::out_of_runs ? "max_runs" : "budget"));
    if (comparison->doubt == report::Doubt::outliers)
      return says(
          fmt::format(
              "is {} worse in the mean, and {} did not show whether its few far worse runs are chance",
              percent(change_of_mean(*target->paired)), plural(comparison->pairs, "pair")),
          remedy);
    const double bound = bound_to_rule_out(*hold, comparison->threshold);
    return says(fmt::format("may be {}worse: {} did not {} (best guess {}; {} allowed)",
                            comparison->high ? fmt::format("up to {} ", percent(*comparison->high)) : "",
                            plural(comparison->pairs, "pair"),
                            comparison->high.value_or(HUGE_VAL) >= bound && std::isfinite(bound)
                                ? "rule out " + percent(bound)
                                : "settle it",
                            percent(comparison->change), written(target->threshold)),
                remedy);
  }
};

}  // namespace

report::Finding describe_number(const Spec& spec, const Observations& seen,
                                const Judgement::Finding& finding) {
  const NumberDescriber words{finding.evidence, spec, seen, finding.rule};
  auto text = words.accept != nullptr   ? words.accept_entry()
              : words.number != nullptr ? words.outcome()
                                        : words.obstacle();
  text.subject = words.series != nullptr ? words.series->name()
                 : words.hold != nullptr ? words.hold->key
                                         : words.accept->number;
  text.place = words.accept != nullptr ? words.accept->place
               : words.hold != nullptr ? words.hold->place
                                       : Place{};
  text.message = text.subject + " " + text.message;
  if (words.hold != nullptr && words.hold->is_inherited) text.message += ", by the base's rule";
  return text;
}

std::string describe_instability(const report::Number& number, double tolerance) {
  return fmt::format("varies from {} to {}{}", written({number.min, number.unit}),
                     written({number.max, number.unit}),
                     number.spread ? fmt::format(": a spread of {}, above the tolerance of {}",
                                                 percent(*number.spread), percent(tolerance))
                                   : " around a median of zero");
}

std::string as_quoted(const NumberRule& hold, const std::string& digits) {
  const std::string& unit = hold.quote->quoted.unit;
  return fmt::format("{}{}{}", digits, unit.empty() || unit == "%" ? "" : " ", unit);
}

}  // namespace holdfast::checks::bench
