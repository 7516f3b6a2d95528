#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/base/text.hpp"
#include "engine/checks/bench/check.hpp"
#include "engine/checks/bench/collect.hpp"
#include "engine/checks/bench/rules.hpp"
#include "engine/checks/bench/wording.hpp"

namespace holdfast::checks::bench {
namespace {

/// Leaves only the entry that `symptom` broke, on its one number, so that no other uses up the budget.
void narrow(Spec& spec, const Symptom& symptom) {
  const auto keep_if = [](bool wanted, auto&... rules) { ((rules = wanted ? rules : std::nullopt), ...); };
  for (std::size_t index = 0; index < spec.holds.size(); ++index) {
    auto& hold = spec.holds[index];
    const bool chosen = static_cast<int>(index) == symptom.rule;
    if (chosen) hold.key = symptom.subject;
    // The good commit cannot be compared with itself.
    keep_if(chosen && symptom.relative, hold.regress);
    keep_if(chosen && !symptom.relative, hold.max, hold.min, hold.spread);
  }
  // A ratio may be made of numbers that other entries define.
  const bool has_operands = std::ranges::any_of(
      spec.holds, [](const auto& hold) { return hold.has_rule() && !hold.ratio.empty(); });
  std::erase_if(spec.holds, [&](const auto& hold) {
    return !hold.has_rule() && !(has_operands && hold.defines_number());
  });
}

Trial try_bench(const Spec& whole, Context& context, const std::optional<Symptom>& sought) {
  Spec spec = whole;
  // An `accept` entry speaks of one change against its own base.
  spec.accepts.clear();
  // The good commit stands for `since` as it does for the base, so the tighter threshold finds either.
  for (auto& hold : spec.holds) {
    const auto drift = std::exchange(hold.drift, std::nullopt);
    if (drift &&
        (!hold.regress || numbers::convert(drift->value, drift->unit, hold.regress->unit).value_or(HUGE_VAL) <
                              hold.regress->value))
      hold.regress = drift;
  }
  if (sought && sought->rule) narrow(spec, *sought);
  const Observations seen = collect(spec, context);
  const Judgement judged = judge(spec, seen);
  const auto result = describe(spec, seen, judged);

  Trial trial{.obstacle = obstacle_in(result), .runs = result.runs};
  for (const auto& [rule, evidence] : judged.findings) {
    if (rule->effect != report::Effect::broken) continue;
    Symptom& symptom = trial.symptoms.emplace_back(
        Symptom{.manner = std::string(rule->id), .relative = rule == &rules::regression});
    if (evidence.series != nullptr) symptom.subject = printable(evidence.series->name());
    if (evidence.hold != nullptr)
      symptom.rule = static_cast<int>(
          std::ranges::find(whole.holds, evidence.hold->place, &NumberRule::place) - whole.holds.begin());
    // Numbers that cannot be lined up are not judged.
    if (rule == &rules::shape_changed) trial.obstacle = result.summary;
  }
  return trial;
}

}  // namespace

TrialMethod BenchCheck::trial_method() const {
  // A measurement is seldom wrong, unless the change is close to the threshold.
  return {.model = {.affected = {{0.99, 0.85}, {0.8, 0.1}, {0.5, 0.05}},
                    .unaffected = {{0.005, 0.9}, {0.1, 0.1}},
                    .patience = 2,
                    .attempts = 3},
          .attempt = [this](auto& context, int /*number*/,
                            auto& sought) { return try_bench(spec, context, sought); },
          .unit = "measurement",
          .overlay = spec.overlay,
          .explains = spec.explain};
}

}  // namespace holdfast::checks::bench
