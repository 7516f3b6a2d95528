#include "engine/checks/bench/undecided.hpp"

#include <algorithm>
#include <map>

#include "engine/checks/bench/judge.hpp"

namespace holdfast::checks::bench {
namespace {

/// A comparison that is still open after this many pairs, and past half its threshold, may be stuck on a
/// layout.
constexpr int lingering_pairs = 12;

Needs needs_of(const Observations& seen, const Target& target, const Decision& decision) {
  const PairedValues& paired = *target.paired;
  if (paired.awaits_layouts && seen.benchmarks[target.series->benchmark].layouts == Layouts::untried) {
    const bool lingers = (std::ssize(paired.head) >= lingering_pairs || decision.shows_no_worse) &&
                         layout_may_hide_more(paired);
    if (lingers || (decision.shows_worse && could_be_layout(paired))) return Needs::layouts;
  }
  if (decision.shows_worse || target.least_kind == PairKind::longer_alone) return Needs::longer_pairs_alone;
  // For a whole command a pair alone costs no more than another, so its agreement is gathered on the way.
  if (decision.leans_worse() && !decision.shows_no_worse)
    return !seen.schedule && decision.longer_lead < lead_to_break ? Needs::pairs_alone : Needs::pairs;
  return decision.alone_lead < lead_to_hold ? Needs::pairs_alone : Needs::pairs;
}

bool varies(const Spec& spec, const Target& target) {
  const auto differs = [&](const std::vector<double>& values) {
    const auto end = values.begin() + std::min<std::ptrdiff_t>(spec.runs, std::ssize(values));
    return std::adjacent_find(values.begin(), end, std::not_equal_to()) != end;
  };
  const Series& series = *target.series;
  const bool is_timed =
      !series.cpu_times.empty() || (!series.first.benchmark.empty() && target.paired->step > 0);
  return is_timed || target.paired->always_tested || differs(target.paired->head) ||
         differs(target.paired->base);
}

}  // namespace

Assessment assess(const Spec& spec, const Observations& seen) {
  const Judgement found = find_targets(spec, seen);
  const auto& targets = found.targets;
  Assessment assessment{.is_blocked = found.verdict() >= report::Verdict::untrusted};
  if (assessment.is_blocked) return assessment;

  const PairedTest paired_test = paired_test_of(spec, seen, targets);
  std::map<std::size_t, Undecided> undecided;
  for (const auto& target : targets) {
    if (!is_ours(seen, *target.series)) continue;
    const Decision decision =
        target.paired ? paired_test.decide(*target.paired) : Decision{.conclusion = Conclusion::held};
    assessment.has_regression = assessment.has_regression || decision.conclusion == Conclusion::broken;
    const bool is_open = decision.conclusion == Conclusion::open;
    const bool lacks_runs =
        (target.paired || target.hold->has_limit()) && std::ssize(target.series->values) < spec.runs;
    if (!is_open && !lacks_runs && !has_open_limit(spec, target)) continue;

    const std::size_t index = target.series->benchmark;
    Undecided& doubt =
        undecided
            .try_emplace(index,
                         Undecided{.benchmark = index, .placement = target.placement, .is_shown = true})
            .first->second;
    doubt.is_shown =
        doubt.is_shown && is_open &&
        (decision.shows_worse || (decision.shows_no_worse && !layout_may_hide_more(*target.paired)));
    if (!is_open) continue;
    assessment.is_noisy = assessment.is_noisy || varies(spec, target);
    doubt.needs = std::max(doubt.needs, needs_of(seen, target, decision));
    doubt.pairs = static_cast<int>(target.paired->head.size());
    doubt.leans_worse = doubt.leans_worse || decision.leans_worse();
  }
  for (const auto& [index, doubt] : undecided) assessment.undecided.push_back(doubt);
  return assessment;
}

}  // namespace holdfast::checks::bench
