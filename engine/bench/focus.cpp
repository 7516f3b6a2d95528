#include "engine/bench/focus.hpp"

#include <algorithm>
#include <cmath>

#include "engine/bench/judge/judge.hpp"

namespace holdfast::checks::bench {
namespace {

std::optional<numbers::Quantity> chosen_threshold(const NumberRule& hold, Focus::Threshold which) {
  using enum Focus::Threshold;
  if (which == tighter && hold.drift && hold.regress) {
    const auto alike = numbers::convert(hold.drift->value, hold.drift->unit, hold.regress->unit);
    which = alike.value_or(HUGE_VAL) < hold.regress->value ? drift : regress;
  }
  return which == none                                        ? std::nullopt
         : which == drift || (which == tighter && hold.drift) ? hold.drift
                                                              : hold.regress;
}

}  // namespace

Spec focused(Spec spec, const Focus& focus) {
  if (!focus.is_of_change) spec.accepts.clear();
  spec.measures_all |= !focus.is_of_change;
  if (focus.threshold != Focus::Threshold::drift) spec.since.clear();
  // Distant commits differ in layout throughout, and one slow program of the older would hide any drift.
  spec.always_relinks = focus.threshold == Focus::Threshold::drift;
  for (std::size_t index = 0; index < spec.holds.size(); ++index) {
    NumberRule& hold = spec.holds[index];
    const bool is_chosen = focus.rule.value_or(index) == index;
    if (focus.rule == index) hold.key = focus.number;
    hold.regress = is_chosen ? chosen_threshold(hold, focus.threshold) : std::nullopt;
    hold.drift.reset();
    if (focus.threshold == Focus::Threshold::drift) hold.rule_out.reset();
    // A search or an explanation goes on, whatever is left undecided.
    if (!focus.is_of_change && focus.threshold != Focus::Threshold::drift) hold.rule_out = HUGE_VAL;
    if (is_chosen && (hold.quote ? focus.quotes : focus.limits)) continue;
    hold.max = hold.min = std::nullopt;
    hold.spread.reset();
    hold.quote.reset();
  }
  const auto idle = idle_rules(spec);
  std::vector<NumberRule> kept;
  std::ranges::copy_if(spec.holds, std::back_inserter(kept),
                       [&](const NumberRule& hold) { return std::ranges::count(idle, &hold) == 0; });
  spec.holds = std::move(kept);
  return spec;
}

}  // namespace holdfast::checks::bench
