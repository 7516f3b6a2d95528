#include <algorithm>
#include <cmath>
#include <map>

#include "engine/base/text.hpp"
#include "engine/bench/judge/judge.hpp"
#include "engine/bench/judge/stages.hpp"
#include "engine/bench/rules.hpp"

namespace holdfast::checks::bench {
namespace {

using numbers::Better;

/// Literally, and only failing that as a glob.
std::vector<const Series*> matching(const NumberRule& hold, const Side& side) {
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

bool names(const std::string& name_or_glob, const Series& series) {
  return name_or_glob == series.name() ||
         numbers::glob_reaches(name_or_glob, series.name(), series.first.secondary);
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

class TargetFinder {
 public:
  TargetFinder(const Spec& spec, const Observations& seen) : spec_(spec), seen_(seen) {}

  Judgement find() {
    auto& targets = judged_.targets;
    bool has_glob = false;
    for (const auto& hold : spec_.holds) {
      auto found = matching(hold, seen_.head);
      has_glob |= !hold.defines_number() && seen_.head.find(hold.key) == nullptr;
      if (found.empty()) judged_.raise(rules::no_such_number, {&hold});
      if (hold.regress) find_renamed(hold, found);
      std::erase_if(found, [&](const Series* series) {
        return std::ranges::any_of(hold.waived, [&](const auto& glob) { return names(glob, *series); });
      });
      for (const Series* series : found) {
        if (!hold.has_rule() || !is_whole(hold, *series, rules::shape_changed)) continue;
        Target& target = targets.emplace_back(Target{.hold = &hold, .series = series});
        // A mismatch is told once, of the number in the doc and not of the limits that follow from it.
        if (hold.quote && !fits_quote(target)) continue;
        if (hold.max) target.max = amount(target, *hold.max);
        if (hold.min) target.min = amount(target, *hold.min);
        if (hold.regress) add_pairs(target);
        const bool base_is_vaguer = target.base != nullptr && target.base->ambiguity > series->ambiguity;
        judge_commas(seen_, &hold, base_is_vaguer ? *target.base : *series, judged_);
        raise_too_long(target);
      }
      if (hold.regress && !found.empty()) raise_removed(hold);
    }
    judge_unread_lines(spec_, seen_, has_glob, judged_);
    raise_namesakes(targets);
    if (spec_.compares()) raise_unused(targets);
    for (auto& target : targets) {
      if (target.paired) fill_pairs(spec_, seen_, target);
    }
    return std::move(judged_);
  }

 private:
  void raise(const report::Rule& rule, const Target& target, Reason reason = Reason::usual,
             const Series* other = nullptr) {
    judged_.raise(rule, {target.hold, target.series, reason, other});
  }

  bool is_whole(const NumberRule& hold, const Series& series, const report::Rule& otherwise) {
    if (series.first_missed != 0) judged_.raise(otherwise, {&hold, &series});
    return series.first_missed == 0;
  }

  std::optional<double> amount(const Target& target, const numbers::Quantity& quantity) {
    const Series& series = *target.series;
    if (const auto scale = scale_to(series, quantity.unit, target.hold->quote.has_value()))
      return quantity.value * *scale;
    judged_.raise(rules::unit_mismatch, {.hold = target.hold, .series = &series, .amount = quantity});
    return std::nullopt;
  }

  /// A word that was not understood may be a unit of another size, so the figure is not compared bare.
  bool fits_quote(const Target& target) {
    const numbers::Quote& quote = *target.hold->quote;
    if (quote.unread.empty() || !may_rescale(target.series->unit()))
      return amount(target, quote.quoted).has_value();
    judged_.raise(
        rules::unit_mismatch,
        {.hold = target.hold, .series = target.series, .amount = {quote.quoted.value, quote.unread}});
    return false;
  }

  /// Beyond 14 digits, a rule that turns on the last of them cannot be judged.
  void raise_too_long(const Target& target) {
    const Series& series = *target.series;
    if (series.first.long_digits.empty()) return;
    const double value = series.values.front();
    const auto blurs = [&](double other) {
      return !stats::exceeds(value, other) && !stats::exceeds(other, value);
    };
    const bool hides_change = target.paired && blurs(target.base->values.front()) &&
                              blurs(value + target.paired->fraction * value + target.paired->amount) &&
                              (series.last_digits_differ || target.base->last_digits_differ ||
                               target.base->first.long_digits != series.first.long_digits);
    const bool hides_spread =
        target.hold->spread && blurs(value + value * *target.hold->spread) && series.last_digits_differ;
    if (hides_change || hides_spread || (target.max && blurs(*target.max)) ||
        (target.min && blurs(*target.min)))
      raise(rules::too_coarse, target, Reason::long_digits);
  }

  Better direction_of(const Target& target) {
    const Series& series = *target.series;
    for (const Better better :
         {target.hold->better, series.first.better, numbers::better_by_unit(series.unit())}) {
      if (better != Better::unknown) return better;
    }
    raise(rules::direction_unknown, target);
    return Better::unknown;
  }

  numbers::Quantity threshold_of(const Target& target) {
    for (const auto& accept : spec_.accepts) {
      if (!accept.has_up_to || has_lapsed(accept) || !names(accept.number, *target.series)) continue;
      used_accepts_.push_back(&accept);
      judged_.raise(rules::accepted, {.series = target.series, .accept = &accept});
      return accept.up_to;
    }
    return *target.hold->regress;
  }

  /// A harness names its benchmarks, but other output only has labels and positions.
  void raise_new(const Target& target) {
    static const Regex index(R"(\[\d+\])");
    static const Regex ordinal(R"(#\d+(?::|$))");
    const auto& head = target.series->first;
    if (!seen_.unread_in_base.empty()) return raise(rules::number_unpaired, target, Reason::in_base);
    const auto [lost, is_new] = lost_from_base_.try_emplace(target.hold);
    for (const Series* base : is_new ? matching(*target.hold, seen_.base) : std::vector<const Series*>{}) {
      const bool is_gone = base->first.identity.empty() ? seen_.head.find(base->name()) == nullptr
                                                        : !seen_.head.has_identity(base->first.identity);
      if (is_gone && base->first.benchmark.empty()) lost->second = base;
    }
    if (head.benchmark.empty() && lost->second != nullptr)
      return raise(rules::number_unpaired, target, Reason::usual, lost->second);
    const bool by_position =
        ordinal.found_in(head.name) || (seen_.format == "json" && index.found_in(head.name));
    if (by_position && head.identity.empty())
      return raise(rules::number_unpaired, target, Reason::by_position);
    raise(rules::number_added, target);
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
                           std::ranges::none_of(seen_.base.series(), [&](const Series& each) {
                             return each.benchmark == head.benchmark;
                           });
    is_listed || std::ranges::any_of(seen_.unmeasured_in_base, names_it)
        ? raise(rules::base_unmeasured, target)
        : raise_new(target);
  }

  /// If as many numbers come as go, and are alike in kind, each is taken for the one in its place.
  void find_renamed(const NumberRule& hold, std::vector<const Series*> come) {
    if (!seen_.unread_in_base.empty() || !seen_.unmeasured_in_base.empty()) return;
    auto gone = matching(hold, seen_.base);
    std::erase_if(come,
                  [&](const Series* each) { return seen_.base.counterpart(*each, seen_.head) != nullptr; });
    std::erase_if(gone,
                  [&](const Series* each) { return seen_.head.counterpart(*each, seen_.base) != nullptr; });
    const auto is_alike = [](const Series* one, const Series* other) {
      return one->benchmark == other->benchmark &&
             numbers::convert(1, one->unit(), other->unit()).has_value();
    };
    if (come.empty() || !std::ranges::equal(come, gone, is_alike)) return;
    for (std::size_t at = 0; at < come.size(); ++at) former_[come[at]] = gone[at];
  }

  void add_pairs(Target& target) {
    const Series& head = *target.series;
    const Series* base = seen_.base.counterpart(head, seen_.head);
    if (base == nullptr && former_.contains(&head)) {
      base = former_.at(&head);
      if (!head.first.secondary) raise(rules::number_renamed, target, Reason::usual, base);
    }
    if (base == nullptr) return raise_uncompared(target);
    const auto scale = scale_to(head, base->unit(), false);
    if (!scale) return raise(rules::unit_mismatch, target, Reason::sides_differ, base);
    const Better better = direction_of(target);
    target.threshold = threshold_of(target);
    const bool relative = target.threshold.unit == "%";
    const auto allowed = relative ? 0 : amount(target, target.threshold);
    if (!is_whole(*target.hold, *base, rules::base_unusable) || better == Better::unknown || !allowed) return;
    if (relative && better == Better::higher && target.threshold.value >= 100)
      return raise(rules::unit_mismatch, target, Reason::above_100_percent);

    target.base = base;
    target.base_scale = *scale;
    PairedValues paired{.higher_is_better = better == Better::higher,
                        .fraction = relative ? target.threshold.value / 100 : 0,
                        .amount = *allowed};
    // A count is exact in whole steps, whereas a timing or a rate has been rounded to them.
    target.is_speed = numbers::is_time(head.unit()) || numbers::better_by_unit(head.unit()) == Better::higher;
    if (target.is_speed) {
      paired.step = std::max(stats::median(head.steps), stats::median(base->steps) * *scale);
      paired.always_tested = seen_.schedule.has_value();
    }
    target.paired = std::move(paired);
  }

  void raise_namesakes(const std::vector<Target>& targets) {
    for (const auto& target : targets) {
      const NumberRule& hold = *target.hold;
      if (seen_.matched_twice.contains(hold.key))
        judged_.raise(rules::label_repeated, {&hold, nullptr, Reason::in_both_streams});
      for (const auto& name : hold.ratio) raise_namesake(hold, name, targets);
      if (hold.key == target.series->name()) raise_namesake(hold, hold.key, targets);
    }
  }

  void raise_namesake(const NumberRule& hold, const std::string& name, const std::vector<Target>& targets) {
    const Series* second = seen_.head.find(name + "#2");
    const auto is_second = [&](const Target& other) { return other.series == second; };
    if (second == nullptr || std::ranges::count(hold.ratio, second->name()) > 0 ||
        std::ranges::any_of(targets, is_second))
      return;
    judged_.raise(rules::label_repeated, {&hold, seen_.head.find(name), Reason::usual, second});
  }

  void raise_removed(const NumberRule& hold) {
    for (const Series* series : matching(hold, seen_.base)) {
      const auto was_renamed = [&](const auto& entry) { return entry.second == series; };
      if (seen_.head.counterpart(*series, seen_.base) == nullptr &&
          std::ranges::none_of(former_, was_renamed))
        judged_.raise(rules::number_removed, {&hold, series});
    }
  }

  bool has_lapsed(const Accept& accept) const {
    return std::ranges::count(seen_.lapsed_accepts, accept.place) != 0;
  }

  void raise_unused(const std::vector<Target>& targets) {
    for (const auto& accept : spec_.accepts) {
      if (std::ranges::count(used_accepts_, &accept) == 0 && (accept.has_up_to || has_lapsed(accept)))
        judged_.raise(rules::accept_unused,
                      {.reason = has_lapsed(accept) ? Reason::lapsed : Reason::usual, .accept = &accept});
    }
    const bool compared =
        std::ranges::any_of(targets, [](const Target& target) { return target.paired.has_value(); });
    if (!compared && judged_.verdict() < report::Verdict::untrusted)
      judged_.raise(rules::nothing_compared, {});
  }

  const Spec& spec_;
  const Observations& seen_;
  Judgement judged_;
  std::vector<const Accept*> used_accepts_;
  std::map<const Series*, const Series*> former_;  ///< what a renamed number is in the base
  std::map<const NumberRule*, const Series*>
      lost_from_base_;  ///< a number of plain output that head lacks, if any
};

}  // namespace

Judgement find_targets(const Spec& spec, const Observations& seen) { return TargetFinder(spec, seen).find(); }

bool is_ours(const Observations& seen, const Series& series) {
  return seen.benchmarks.empty() || seen.benchmarks[series.benchmark].ours;
}

bool is_identical(const Observations& seen, const Series& series) {
  return !seen.benchmarks.empty() && seen.benchmarks[series.benchmark].is_identical;
}

double in_quoted_unit(double value, const Series& series, const NumberRule& hold) {
  return value / scale_to(series, hold.quote->quoted.unit, true).value_or(1);
}

}  // namespace holdfast::checks::bench
