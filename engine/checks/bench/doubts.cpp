#include <holdfast/checks/bench/doubts.hpp>

#include <algorithm>
#include <map>

#include <holdfast/checks/bench/promises.hpp>

namespace holdfast::checks::bench {
namespace {

/// A comparison that is still open after this many pairs, and past half its threshold, may be stuck on a
/// layout.
constexpr int lingering_pairs = 12;

Needs needs_of(const Observations& seen, const Target& target, const Decision& decision,
               const Referee& referee) {
  const Contest& contest = *target.contest;
  if (contest.awaits_layouts && seen.benchmarks[target.series->benchmark].layouts == Layouts::untried) {
    const auto comparison = referee.comparison(contest);
    const bool lingers = comparison.pairs >= lingering_pairs && comparison.change > comparison.threshold / 2;
    if ((decision.shows_worse || lingers) && could_be_layout(contest)) return Needs::layouts;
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
      !series.cpu_times.empty() || (!series.first.benchmark.empty() && target.contest->step > 0);
  return is_timed || target.contest->always_tested || differs(target.contest->head) ||
         differs(target.contest->base);
}

}  // namespace

Assessment assess(const Spec& spec, const Observations& seen) {
  report::Check obstacles;
  const auto targets = find_targets(spec, seen, obstacles);
  Assessment assessment{.is_blocked = obstacles.verdict >= report::Verdict::untrusted};
  if (assessment.is_blocked) return assessment;

  const Referee referee = referee_of(spec, seen, targets);
  std::map<std::size_t, Doubt> doubts;
  for (const auto& target : targets) {
    if (!is_ours(seen, *target.series)) continue;
    const Decision decision =
        target.contest ? referee.decide(*target.contest) : Decision{.standing = Standing::held};
    assessment.has_regression = assessment.has_regression || decision.standing == Standing::broken;
    const bool is_open = decision.standing == Standing::open;
    const bool lacks_runs =
        (target.contest || target.hold->has_limit()) && std::ssize(target.series->values) < spec.runs;
    if (!is_open && !lacks_runs && !has_open_limit(spec, target)) continue;

    const std::size_t index = target.series->benchmark;
    Doubt& doubt =
        doubts.try_emplace(index, Doubt{.benchmark = index, .placement = target.placement, .is_shown = true})
            .first->second;
    doubt.is_shown = doubt.is_shown && is_open && (decision.shows_worse || decision.shows_no_worse);
    if (!is_open) continue;
    assessment.is_noisy = assessment.is_noisy || varies(spec, target);
    doubt.needs = std::max(doubt.needs, needs_of(seen, target, decision, referee));
    doubt.pairs = static_cast<int>(target.contest->head.size());
    doubt.leans_worse = doubt.leans_worse || decision.leans_worse();
  }
  for (const auto& [index, doubt] : doubts) assessment.doubts.push_back(doubt);
  return assessment;
}

}  // namespace holdfast::checks::bench
