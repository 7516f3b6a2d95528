// The rules of the base's version of a check that head's has loosened or removed.
#include <algorithm>

#include "engine/bench/check.hpp"
#include "engine/bench/drift.hpp"
#include "engine/bench/judge/judge.hpp"
#include "engine/bench/rules.hpp"
#include "engine/stats/summary.hpp"

namespace holdfast::checks::bench {
namespace {

using Limit = std::optional<numbers::Quantity>;

/// Amounts that cannot be compared are not.
bool is_at_most(const Limit& one, const Limit& other) {
  const auto alike = one && other ? numbers::convert(one->value, one->unit, other->unit) : std::nullopt;
  return alike && !stats::exceeds(*alike, other->value);
}

bool is_at_most(const std::optional<double>& one, const std::optional<double>& other) {
  return one && other && *one <= *other;
}

/// What `base` demands and `own`, which is head's rule of the same key, does not.
NumberRule beyond(NumberRule base, const NumberRule& own) {
  if (is_at_most(own.max, base.max)) base.max.reset();
  if (is_at_most(base.min, own.min)) base.min.reset();
  if (is_at_most(own.spread, base.spread)) base.spread.reset();
  if (own.better == base.better) {
    if (is_at_most(own.drift, base.drift)) base.drift.reset();
    const auto bound_of = [](const NumberRule& rule) {
      return bound_to_rule_out(rule, rule.regress->unit == "%" ? rule.regress->value / 100 : 0);
    };
    if (is_at_most(own.regress, base.regress) &&
        !stats::exceeds(std::min(bound_of(own), 1e9), bound_of(base)))
      base.regress.reset();
  }
  // How the number is got is head's to say, as `run` is.
  base.ratio.clear();
  base.match.reset();
  base.size.clear();
  base.place = own.place;
  return base;
}

std::vector<Accept> new_entries(std::vector<Accept> accepts, const std::vector<Accept>& of_base) {
  std::erase_if(accepts, [&](const Accept& own) {
    return std::ranges::any_of(of_base, [&](const Accept& old) {
      return own.number == old.number && own.reason == old.reason && own.up_to.value == old.up_to.value;
    });
  });
  return accepts;
}

/// An entry with `up_to` says how much worse the number may be, so the comparison stays and takes that.
void inherit(NumberRule rule, const std::vector<Accept>& accepts, std::vector<NumberRule>& holds) {
  rule.is_inherited = true;
  NumberRule compared{.key = rule.key,
                      .place = rule.place,
                      .regress = std::exchange(rule.regress, {}),
                      .better = rule.better,
                      .rule_out = std::exchange(rule.rule_out, {}),
                      .is_inherited = true};
  if (!rule.has_rule())
    std::tie(compared.ratio, compared.match, compared.size) = std::tie(rule.ratio, rule.match, rule.size);
  for (const auto& accept : accepts) {
    rule.waived.push_back(accept.number);
    if (!accept.has_up_to) compared.waived.push_back(accept.number);
  }
  for (const auto* part : {&rule, &compared}) {
    const bool is_lifted =
        std::ranges::count(part->waived, part->key) + std::ranges::count(part->waived, "*") > 0;
    if (part->has_rule() && !is_lifted) holds.push_back(*part);
  }
}

}  // namespace

Tightened BenchCheck::held_to(const Check& other) const {
  const Spec& base = static_cast<const BenchCheck&>(other).spec;
  Spec tight = spec;
  Spec from_earlier = spec;
  from_earlier.since = base.since;
  for (auto& rule : from_earlier.holds) rule.drift.reset();
  const auto accepts = new_entries(spec.accepts, base.accepts);
  for (NumberRule rule : base.holds) {
    if (rule.quote) continue;
    const auto own = std::ranges::find_if(
        spec.holds, [&](const NumberRule& each) { return !each.quote && each.key == rule.key; });
    rule.place = spec.common.place;
    if (spec.since != base.since) {
      // Drift from another commit is another measurement.
      NumberRule drifting = own == spec.holds.end() ? rule : beyond(rule, {.place = own->place});
      if (rule.drift) inherit(std::move(drifting), accepts, from_earlier.holds);
      rule.drift.reset();
    }
    inherit(own == spec.holds.end() ? rule : beyond(rule, *own), accepts, tight.holds);
  }

  std::vector<Tightened::Key> restored;
  if (spec.holds.empty() && base.holds.empty() && spec.tolerance > base.tolerance) {
    restored.push_back({"tolerance", &rules::unstable_number});
    tight.tolerance = base.tolerance;
  }
  const auto is_new = [&](const Regex& own) {
    return std::ranges::none_of(base.ignore,
                                [&](const Regex& old) { return old.pattern() == own.pattern(); });
  };
  if (std::erase_if(tight.ignore, is_new) > 0) {
    for (const auto* symptom : {&rules::unstable_number, &rules::regression, &rules::drift,
                                &rules::limit_exceeded, &rules::spread_exceeded, &rules::benchmark_failed,
                                &rules::direction_unknown, &rules::unit_mismatch})
      restored.push_back({"ignore", symptom});
  }
  auto check = std::make_unique<BenchCheck>(std::move(tight));
  if (has_drift(from_earlier)) check->inherited_drift = std::move(from_earlier);
  return {std::move(check), std::move(restored)};
}

}  // namespace holdfast::checks::bench
