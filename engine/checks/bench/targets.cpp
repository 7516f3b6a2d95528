#include <holdfast/checks/bench/targets.hpp>

#include <algorithm>
#include <cmath>
#include <map>

#include <fmt/format.h>

#include <holdfast/base/text.hpp>
#include <holdfast/checks/bench/placement.hpp>
#include <holdfast/checks/bench/reading_doubts.hpp>
#include <holdfast/checks/bench/rules.hpp>
#include <holdfast/stats/summary.hpp>

namespace holdfast::checks::bench {
namespace {

using numbers::Better;

/// Literally, and only failing that as a glob.
std::vector<const Series*> matching(const Hold& hold, const Side& side) {
  if (const Series* exact = side.find(hold.key)) return {exact};
  std::vector<const Series*> found;
  if (hold.quote || hold.defines_number()) return found;
  for (const auto& series : side.series()) {
    const bool reachable =
        !series.values.empty() &&
        (!is_process_number(series.name()) || is_process_number(hold.key) || !series.first.stream.empty());
    if (reachable && numbers::glob_reaches(hold.key, series.name(), series.first.secondary))
      found.push_back(&series);
  }
  return found;
}

/// Such a unit may be printed as ms in one run and as s in the next, so a bare number says nothing about it.
bool may_rescale(const std::string& unit) {
  return numbers::is_time(unit) || numbers::convert(1, unit, "B") ||
         numbers::better_by_unit(unit) == Better::higher;
}

/// How many of `series`'s units one `unit` is.
std::optional<double> scale_to(const Series& series, const std::string& unit, bool quoted) {
  if (const auto scale = numbers::convert(1, unit, series.unit())) return scale;
  if (const auto& own = series.first.own_unit; own && numbers::convert(1, unit, *own))
    return numbers::convert(1, unit, *own);
  // Prose and tables often keep the unit elsewhere, and so does JSON.
  if (quoted ? unit.empty() || series.unit().empty() : unit.empty() && !may_rescale(series.unit())) return 1;
  return std::nullopt;
}

std::string unit_advice(const numbers::Quantity& written, const std::string& unit) {
  if (written.unit.empty())
    return "add the unit that you mean, as in " + numbers::format_quantity(written.value, unit);
  if (unit.empty()) return "leave the unit out, and give the amount as the number is printed";
  if (lower(written.unit) == lower(unit))
    return "b may mean bits, and B means bytes: print the number with bit or B in its unit";
  return "write the amount in " + unit;
}

class TargetFinder {
 public:
  TargetFinder(const Spec& spec, const Observations& seen, report::Check& result)
      : spec_(spec), seen_(seen), result_(result) {}

  std::vector<Target> find() {
    std::vector<Target> targets;
    bool has_glob = false;
    for (const auto& hold : spec_.holds) {
      const auto found = matching(hold, seen_.head);
      has_glob |= !hold.defines_number() && seen_.head.find(hold.key) == nullptr;
      if (found.empty()) raise_unmatched(hold);
      for (const Series* series : found) {
        if (!hold.has_rule() || !is_whole(hold, *series, "")) continue;
        Target& target = targets.emplace_back(Target{.hold = &hold, .series = series});
        // A mismatch is told once, of the number in the doc and not of the limits that follow from it.
        if (hold.quote && !amount(target, hold.quote->quoted)) continue;
        if (hold.max) target.max = amount(target, *hold.max);
        if (hold.min) target.min = amount(target, *hold.min);
        if (hold.regress) add_contest(target);
        const bool base_is_vaguer = target.base != nullptr && target.base->ambiguity > series->ambiguity;
        raise_ambiguous(spec_, seen_, base_is_vaguer ? *target.base : *series, hold.place, result_);
        raise_too_long(target);
      }
      if (hold.regress && !found.empty()) raise_removed(hold);
    }
    raise_unread(spec_, seen_, has_glob, result_);
    raise_namesakes(targets);
    if (spec_.compares()) raise_unused(targets);
    choose_pairs(spec_, seen_, targets);
    return targets;
  }

 private:
  void raise_unmatched(const Hold& hold) {
    std::vector<std::string> names;
    for (const auto& series : seen_.head.series()) names.push_back(series.name());
    const auto cause = seen_.underivable.find(hold.key);
    auto& finding =
        raise_on(result_, rules::no_such_number, hold.place, hold.key,
                 cause == seen_.underivable.end() ? "matches no number" : "has no value: " + cause->second);
    const auto exists = [&](const std::string& name) { return seen_.head.find(name) != nullptr; };
    if (hold.defines_number() && std::all_of(hold.ratio.begin(), hold.ratio.end(), exists)) return;
    finding.detail = names.empty() ? "" : "the names found: " + join_some(names, 40);
    const std::string close = nearest(
        hold.ratio.empty() ? hold.key : *std::find_if_not(hold.ratio.begin(), hold.ratio.end(), exists),
        names);
    finding.next = close.empty()
                       ? "list every name with: holdfast repeat --verbose -- " + shell_join(spec_.common.run)
                       : fmt::format("did you mean '{}'?", close);
  }

  bool is_whole(const Hold& hold, const Series& series, std::string_view whose) {
    if (series.first_missed == 0) return true;
    raise_on(result_, whose.empty() ? rules::shape_changed : rules::base_unusable, hold.place, series.name(),
             fmt::format("is not in every run{}: run {} lacks it", whose, series.first_missed));
    return false;
  }

  std::optional<double> amount(const Target& target, const numbers::Quantity& quantity) {
    const Series& series = *target.series;
    if (const auto scale = scale_to(series, quantity.unit, target.hold->quote.has_value()))
      return quantity.value * *scale;
    const std::string written = numbers::format_quantity(quantity.value, quantity.unit);
    const std::string has = series.unit().empty() ? "has no unit" : "is in " + series.unit();
    raise_on(result_, rules::unit_mismatch, target.hold->place, series.name(),
             fmt::format("{}, which cannot be compared with {}", has, written))
        .next = unit_advice(quantity, series.unit());
    return std::nullopt;
  }

  /// Beyond 14 digits, a rule that turns on the last of them cannot be judged.
  void raise_too_long(const Target& target) {
    const Series& series = *target.series;
    if (series.first.long_digits.empty()) return;
    const double value = series.values.front();
    const auto blurs = [&](double other) {
      return !stats::exceeds(value, other) && !stats::exceeds(other, value);
    };
    const bool hides_change = target.contest && blurs(target.base->values.front()) &&
                              blurs(value + target.contest->fraction * value + target.contest->amount) &&
                              (series.last_digits_differ || target.base->last_digits_differ ||
                               target.base->first.long_digits != series.first.long_digits);
    const bool hides_spread =
        target.hold->spread && blurs(value + value * *target.hold->spread) && series.last_digits_differ;
    if (!hides_change && !hides_spread && !(target.max && blurs(*target.max)) &&
        !(target.min && blurs(*target.min)))
      return;
    raise_on(
        result_, rules::too_coarse, target.hold->place, series.name(),
        fmt::format("is {}, and its rule turns on more than the first 14 digits", series.first.long_digits))
        .next = "hold an exact value with a record check";
  }

  Better direction_of(const Target& target) {
    const Series& series = *target.series;
    for (const Better better :
         {target.hold->better, series.first.better, numbers::better_by_unit(series.unit())}) {
      if (better != Better::unknown) return better;
    }
    raise_on(result_, rules::direction_unknown, target.hold->place, series.name(),
             "has no unit that says whether higher or lower is better")
        .next = spec_.common.configured ? "add `better: lower` or `better: higher` to the rule"
                                        : "add --better lower or --better higher";
    return Better::unknown;
  }

  numbers::Quantity threshold_of(const Target& target) {
    for (const auto& accept : spec_.accepts) {
      const std::string& name = target.series->name();
      if (has_lapsed(accept) || (accept.number != name &&
                                 !numbers::glob_reaches(accept.number, name, target.series->first.secondary)))
        continue;
      used_accepts_.push_back(&accept);
      raise_on(result_, rules::accepted, accept.place, name,
               fmt::format("may be up to {} worse in this change: {}",
                           numbers::format_quantity(accept.up_to.value, accept.up_to.unit), accept.reason));
      return accept.up_to;
    }
    return *target.hold->regress;
  }

  /// A harness names its benchmarks, but other output only has labels and positions.
  std::string doubt_that_it_is_new(const Target& target) {
    static const Regex index(R"(\[\d+\])");
    static const Regex ordinal(R"(#\d+(?::|$))");
    const auto& head = target.series->first;
    if (!seen_.unread_in_base.empty()) return "a line of the base's output could not be read";
    const auto [lost, is_new] = lost_from_base_.try_emplace(target.hold);
    for (const Series* base : is_new ? matching(*target.hold, seen_.base) : std::vector<const Series*>{}) {
      const bool is_gone = base->first.identity.empty() ? seen_.head.find(base->name()) == nullptr
                                                        : !seen_.head.has_identity(base->first.identity);
      if (is_gone && base->first.benchmark.empty()) lost->second = base->name();
    }
    if (head.benchmark.empty() && !lost->second.empty())
      return fmt::format("the base has '{}', which head lacks", lost->second);
    const bool by_position =
        ordinal.found_in(head.name) || (seen_.format == "json" && index.found_in(head.name));
    return by_position && head.identity.empty() ? "only its position names it, so the others may have moved"
                                                : "";
  }

  void raise_uncompared(const Target& target) {
    const Series& head = *target.series;
    // A harness may leave its suffix off the name of a benchmark that it skips, and its sub-benchmarks
    // unnamed.
    const auto names_it = [&](const std::string& name) {
      static const Regex suffix(R"(^(-\d+)?(/|$))");
      const std::string& printed = head.first.benchmark;
      if (name == head.name()) return true;
      return printed.starts_with(name) && suffix.found_in(std::string_view(printed).substr(name.size()));
    };
    const bool is_listed = seen_.schedule && seen_.benchmarks[head.benchmark].in_base &&
                           std::none_of(seen_.base.series().begin(), seen_.base.series().end(),
                                        [&](const Series& each) { return each.benchmark == head.benchmark; });
    if (is_listed ||
        std::any_of(seen_.unmeasured_in_base.begin(), seen_.unmeasured_in_base.end(), names_it)) {
      raise_on(result_, rules::base_unmeasured, target.hold->place, head.name(),
               "was skipped or failed in the base, so it was not compared")
          .next = fmt::format("if this change mends it, give the base head's copy with {}",
                              setting(spec_, "overlay"));
    } else if (const auto doubt = doubt_that_it_is_new(target); !doubt.empty()) {
      raise_on(result_, rules::number_unpaired, target.hold->place, head.name(),
               "was not compared, and may not be new: " + doubt)
          .next = fmt::format(
          "give each number a label of its own, and the base head's copy of the benchmark with {}",
          setting(spec_, "overlay"));
    } else {
      raise_on(result_, rules::number_added, target.hold->place, head.name(),
               "is new, so it was not compared");
    }
  }

  void add_contest(Target& target) {
    const Series& head = *target.series;
    const Series* base = seen_.base.counterpart(head, seen_.head);
    if (base == nullptr) return raise_uncompared(target);
    const auto scale = scale_to(head, base->unit(), false);
    if (!scale) {
      const auto unit_of = [](const Series& side) { return side.unit().empty() ? "no unit" : side.unit(); };
      raise_on(result_, rules::unit_mismatch, target.hold->place, head.name(),
               fmt::format("has {} in head, but {} in the base", unit_of(head), unit_of(*base)))
          .next = "give a number that measures something else a new name";
      return;
    }
    const Better better = direction_of(target);
    target.threshold = threshold_of(target);
    const bool relative = target.threshold.unit == "%";
    const auto allowed = relative ? 0 : amount(target, target.threshold);
    if (!is_whole(*target.hold, *base, " of the base") || better == Better::unknown || !allowed) return;
    if (relative && better == Better::higher && target.threshold.value >= 100) {
      raise_on(result_, rules::unit_mismatch, target.hold->place, head.name(),
               "is better when higher, and cannot fall by more than 100%");
      return;
    }

    target.base = base;
    target.base_scale = *scale;
    Contest contest{.higher_is_better = better == Better::higher,
                    .fraction = relative ? target.threshold.value / 100 : 0,
                    .amount = *allowed};
    // A count is exact in whole steps, whereas a timing or a rate has been rounded to them.
    if (numbers::is_time(head.unit()) || numbers::better_by_unit(head.unit()) == Better::higher) {
      contest.step = std::max(stats::median(head.steps), stats::median(base->steps) * *scale);
      contest.always_tested = seen_.schedule.has_value();
    }
    target.contest = std::move(contest);
  }

  void raise_namesakes(const std::vector<Target>& targets) {
    for (const auto& target : targets) {
      const Hold& hold = *target.hold;
      if (seen_.matched_twice.contains(hold.key)) {
        raise_on(result_, rules::label_repeated, hold.place, hold.key,
                 "matches in stdout and in stderr, and only the match in stderr is judged")
            .next = "narrow the pattern";
      }
      for (const auto& name : hold.ratio) raise_namesake(hold, name, targets);
      if (hold.key == target.series->name()) raise_namesake(hold, hold.key, targets);
    }
  }

  void raise_namesake(const Hold& hold, const std::string& name, const std::vector<Target>& targets) {
    const Series* second = seen_.head.find(name + "#2");
    const auto is_second = [&](const Target& other) { return other.series == second; };
    if (second == nullptr || std::count(hold.ratio.begin(), hold.ratio.end(), second->name()) > 0 ||
        std::any_of(targets.begin(), targets.end(), is_second))
      return;
    raise_on(result_, rules::label_repeated, hold.place, name,
             fmt::format("labels several numbers, and only the first is judged; the second is {}",
                         numbers::format_quantity(second->values.front(), second->unit())))
        .next = hold.ratio.empty()
                    ? fmt::format("hold them all with '{}*', or pick one out with `match`", name)
                    : fmt::format("if the second is meant, name it '{}'", second->name());
  }

  void raise_removed(const Hold& hold) {
    for (const Series* series : matching(hold, seen_.base)) {
      if (seen_.head.counterpart(*series, seen_.base) == nullptr)
        raise_on(result_, rules::number_removed, hold.place, series->name(),
                 "is in the base but not in head");
    }
  }

  bool has_lapsed(const Accept& accept) const {
    return std::count(seen_.lapsed_accepts.begin(), seen_.lapsed_accepts.end(), accept.place) != 0;
  }

  void raise_unused(const std::vector<Target>& targets) {
    for (const auto& accept : spec_.accepts) {
      if (std::count(used_accepts_.begin(), used_accepts_.end(), &accept) != 0) continue;
      raise_on(result_, rules::accept_unused, accept.place, accept.number,
               has_lapsed(accept) ? "has an `accept` entry that is in the base, so it has lapsed"
                                  : "has an `accept` entry, but is not compared")
          .next = "remove the entry";
    }
    const bool compared = std::any_of(targets.begin(), targets.end(),
                                      [](const Target& target) { return target.contest.has_value(); });
    if (compared || result_.verdict >= report::Verdict::untrusted) return;
    result_.raise(rules::nothing_compared, "none of the numbers is in the base, so nothing was compared")
        .next = fmt::format("give the base head's copy of the benchmark with {}", setting(spec_, "overlay"));
  }

  const Spec& spec_;
  const Observations& seen_;
  report::Check& result_;
  std::vector<const Accept*> used_accepts_;
  std::map<const Hold*, std::string> lost_from_base_;  ///< a number of plain output that head lacks, if any
};

}  // namespace

std::vector<Target> find_targets(const Spec& spec, const Observations& seen, report::Check& result) {
  return TargetFinder(spec, seen, result).find();
}

bool is_ours(const Observations& seen, const Series& series) {
  return seen.benchmarks.empty() || seen.benchmarks[series.benchmark].ours;
}

double in_quoted_unit(double value, const Series& series, const Hold& hold) {
  return value / scale_to(series, hold.quote->quoted.unit, true).value_or(1);
}

report::Finding& raise_on(report::Check& result, const report::Rule& rule, const Place& place,
                          const std::string& name, const std::string& message) {
  report::Finding& finding = result.raise(rule, fmt::format("{} {}", name, message));
  finding.subject = name;
  if (!place.file.empty()) finding.place = place;
  return finding;
}

}  // namespace holdfast::checks::bench
