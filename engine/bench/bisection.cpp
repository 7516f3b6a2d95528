#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/bench/check.hpp"
#include "engine/bench/focus.hpp"
#include "engine/bench/measure/collect.hpp"
#include "engine/bench/report/wording.hpp"
#include "engine/bench/rules.hpp"

namespace holdfast::checks::bench {
namespace {

/// Once a symptom is chosen, no other number uses up the budget.
Focus focus_on(const std::optional<Symptom>& sought) {
  // The good commit stands for `since` as it does for the base, so the tighter threshold finds either.
  if (!sought || !sought->rule)
    return {.threshold = Focus::Threshold::tighter, .limits = true, .quotes = true};
  // The good commit cannot be compared with itself.
  return {.threshold = sought->relative ? Focus::Threshold::tighter : Focus::Threshold::none,
          .limits = !sought->relative,
          .quotes = !sought->relative,
          .rule = static_cast<std::size_t>(*sought->rule),
          .number = sought->subject};
}

Trial try_bench(const Spec& whole, Context& context, const std::optional<Symptom>& sought) {
  const Spec spec = focused(whole, focus_on(sought));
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
