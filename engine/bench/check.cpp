#include "engine/bench/check.hpp"

#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/bench/drift.hpp"
#include "engine/bench/focus.hpp"
#include "engine/bench/measure/collect.hpp"
#include "engine/bench/measure/suite.hpp"
#include "engine/bench/report/wording.hpp"
#include "engine/profile/explain.hpp"

namespace holdfast::checks::bench {

report::CheckResult BenchCheck::run(Context& context) const {
  if (inherited_drift || has_drift(spec)) {
    Context whole = context;
    whole.shard = {};
    whole.owner = 1;
    if (inherited_drift) return with_drift(*inherited_drift, whole, BenchCheck(spec).run(whole));
    const BenchCheck others(focused(
        spec,
        {.threshold = Focus::Threshold::regress, .limits = true, .quotes = true, .is_of_change = true}));
    return with_drift(spec, whole,
                      others.spec.holds.empty() ? std::nullopt : std::optional(others.run(whole)));
  }
  const Observations seen = collect(spec, context);
  if (context.owner != context.shard.index && !seen.schedule && !seen.collection_error)
    return left_to_owner(spec.common, kind(), context);
  const Judgement judged = judge(spec, seen);
  report::CheckResult result = describe(spec, seen, judged);
  if (spec.explain && spec.common.configured && context.choices.profile_folders) {
    const auto subjects = profile::subjects_of(seen, judged, true);
    auto explanations = profile::explain(spec, context, subjects, profile::time_to_explain);
    std::erase_if(explanations, [](const auto& each) { return !each.has_remedy; });
    profile::describe(explanations, result);
  }
  if (context.shard.count > 1 && seen.schedule && !seen.collection_error && !seen.least_budget)
    result.observations = numbers_to_judge(spec, seen);
  return result;
}

bool BenchCheck::may_divide(const Tree& tree) const {
  if (!spec.compares() || has_drift(spec) || inherited_drift || spec.harness == "none" ||
      whole_command_rule(spec) != nullptr)
    return false;
  // A program that `setup` has yet to build may be of any harness.
  const auto simple = simple_command(spec.common.run);
  const bool is_unbuilt =
      !spec.common.setup.empty() && simple && !simple->words.empty() && contains(simple->words.front(), "/");
  return is_unbuilt ||
         adapter_for(spec, spec.common.run, command_for(spec.common, tree).cwd).adapter != nullptr;
}

bool BenchCheck::add_quote(const numbers::Quote& quote, const std::string& doc, const Place& place) {
  NumberRule& hold =
      spec.holds.emplace_back(NumberRule{.key = quote.number, .place = place, .quote = quote, .doc = doc});
  if (quote.max) hold.max = {*quote.max, quote.quoted.unit};
  if (quote.min) hold.min = {*quote.min, quote.quoted.unit};
  return true;
}

std::vector<config::Problem> BenchCheck::problems() const {
  std::vector<config::Problem> found;
  for (const auto* hold : idle_rules(spec))
    found.push_back({hold->place, hold->key + ": this could never fail. Add max, min, spread or regress"});
  const auto drifting =
      std::ranges::find_if(spec.holds, [](const NumberRule& hold) { return hold.drift.has_value(); });
  if (drifting != spec.holds.end() && spec.since.empty())
    found.push_back(
        {drifting->place, drifting->key + ": `drift` needs the check's `since`, such as `since: v*`"});
  if (drifting == spec.holds.end() && !spec.since.empty())
    found.push_back(
        {spec.common.place, spec.common.name + ": `since` does nothing until a rule has `drift`"});
  return found;
}

Traits BenchCheck::traits() const {
  // The size of a file takes no run.
  const auto needs_run = [](const NumberRule& hold) {
    return hold.match || is_process_number(hold.key) || std::ranges::any_of(hold.ratio, is_process_number);
  };
  Traits traits{.needs_command = spec.reads_output() || std::ranges::any_of(spec.holds, needs_run),
                .measures = true,
                .may_divide = std::bind_front(&BenchCheck::may_divide, this),
                .update = [this](Context& context, const auto& /*key*/) { return update(context); }};
  if (spec.common.run.empty()) return traits;
  traits.explain = std::bind_front(&BenchCheck::explain, this);
  traits.prove[report::ClaimKind::faster] = std::bind_front(&BenchCheck::prove_faster, this);
  if (spec.compares()) traits.calibrate = std::bind_front(&BenchCheck::calibrate, this);
  return traits;
}

}  // namespace holdfast::checks::bench
