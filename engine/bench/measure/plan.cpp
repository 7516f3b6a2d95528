#include "engine/bench/measure/plan.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "engine/bench/judge/paired.hpp"

namespace holdfast::checks::bench {
namespace {

/// The size of the environment shifts the stack, and with it what shares a cache line. Padding that is
/// uniform over a page makes every shift equally likely on both sides, whatever the lengths of their paths.
constexpr std::size_t page_size = 4096;
/// Where one start of a harness can give several pairs.
constexpr int starts_in_a_round = 2;

/// Rounds grow with the evidence, so that few pairs are wasted and the CPUs seldom wait for each other. A
/// suspect gets more, since it needs more.
int pairs_in_a_round(const Undecided& doubt) {
  if (doubt.leans_worse) return std::max(4, doubt.pairs / 8);
  return doubt.pairs > fewest_pairs_to_hold ? std::max(2, doubt.pairs / 8)
                                            : std::min(fewest_pairs_to_hold + 1 - doubt.pairs, 4);
}

/// A start costs as much as several pairs, so a round should be the last. Most benchmarks need no more than
/// the fewest pairs, and one that does seldom has them all on its side.
int repeats_of_a_start(const Undecided& doubt) {
  constexpr int fewest = 3, most = 12;
  if (doubt.step.need != Need::pairs) return fewest;
  return doubt.pairs == 0 ? (fewest_pairs_to_hold + 1) / starts_in_a_round
                          : std::clamp(doubt.lacking + 1, fewest, most);
}

class Round {
 public:
  Round(const Spec& spec, const Observations& seen, Random& random, const std::vector<Undecided>& undecided)
      : spec_(spec), seen_(seen), random_(random) {
    // Long runs are dealt out, so that one process with all of them leaves no CPU idle.
    const auto is_long = [](const Undecided& doubt) { return doubt.step.need >= Need::full_run; };
    const std::size_t cpus = std::max<std::size_t>(seen.cpus, 1);
    full_batch_ = (static_cast<std::size_t>(std::ranges::count_if(undecided, is_long)) + cpus - 1) / cpus;
  }

  void add(const Undecided& doubt) {
    const BenchmarkRuns& benchmark = seen_.benchmarks[doubt.benchmark];
    const auto& [need, method, controls] = doubt.step;
    const auto made = std::ranges::count(benchmark.pairs, benchmark.stages.size(), &Pair::stage);
    const int left = std::max(spec_.max_runs, spec_.runs) - static_cast<int>(made);
    int count = need == Need::pairs ? std::min(seen_.schedule ? pairs_in_a_round(doubt) : 1, left) : controls;
    int repeats = 1;
    if (method.placement == Placement::together && seen_.schedule && seen_.schedule->can_repeat &&
        left >= starts_in_a_round) {
      repeats = std::min(repeats_of_a_start(doubt), left / starts_in_a_round);
      count = starts_in_a_round;
    }
    const int layouts = method.relinked ? benchmark.layout_count : 0;
    for (int copy = 0; copy < count; ++copy) {
      const int number = static_cast<int>(benchmark.pairs.size()) + copy + 1;
      const bool owed = number <= spec_.runs && (!seen_.schedule || benchmark.has_limit);
      const auto [open, is_new] =
          open_.try_emplace({benchmark.program, need, method, benchmark.in_base, owed, copy}, 0);
      if (is_new || !can_join(jobs_[open->second], benchmark)) {
        open->second = jobs_.size();
        jobs_.push_back(new_job(doubt.step, number, layouts, owed));
        jobs_.back().repeats = static_cast<std::size_t>(repeats);
      }
      Job& job = jobs_[open->second];
      job.benchmarks.push_back(doubt.benchmark);
      job.repeats = std::min(job.repeats, static_cast<std::size_t>(repeats));
    }
  }

  std::vector<Job> finish() && {
    // A spell of noise must not fall on all the pairs of one benchmark. First runs keep the suite's order,
    // which tells namesakes apart.
    if (std::ranges::any_of(jobs_, [](const Job& job) { return job.number > 1; })) random_.shuffle(jobs_);
    return std::move(jobs_);
  }

 private:
  /// The results of one process are told apart by name.
  bool can_join(const Job& job, const BenchmarkRuns& benchmark) const {
    return seen_.schedule && job.benchmarks.size() < seen_.schedule->batch_size &&
           (job.need < Need::full_run || job.benchmarks.size() < full_batch_) && !benchmark.name.empty() &&
           std::ranges::none_of(job.benchmarks, [&](std::size_t other) {
             const std::string& name = seen_.benchmarks[other].name;
             return name.empty() || name == benchmark.name;
           });
  }

  Job new_job(const Step& step, int number, int layouts, bool owed) {
    Job job{.number = number,
            .need = step.need,
            .method = step.method,
            .exclusive = step.method.placement == Placement::alone || !seen_.schedule,
            .owed = owed};
    if (!spec_.compares()) return job;
    // A fixed order would blame head for any subject whose runs alternate.
    job.base_first = random_.below(2) == 1;
    for (auto& padding : job.padding) padding = 1 + random_.below(page_size);
    // Each side draws its own, because the same padding may suit one and not the other.
    for (auto& layout : job.layout)
      layout = layouts == 0 ? 0 : 1 + static_cast<int>(random_.below(static_cast<std::size_t>(layouts)));
    return job;
  }

  const Spec& spec_;
  const Observations& seen_;
  Random& random_;
  std::size_t full_batch_ = 0;
  std::vector<Job> jobs_;
  /// The job that others of its kind may join.
  std::map<std::tuple<std::string, Need, Method, bool, bool, int>, std::size_t> open_;
};

}  // namespace

std::vector<Job> plan_round(const Spec& spec, const Observations& seen,
                            const std::vector<Undecided>& undecided, Random& random) {
  Round round(spec, seen, random, undecided);
  // Where processes are slow to start, controls wait for those that will soon need them too.
  const auto is_soon_decided = [](const Undecided& doubt) {
    return doubt.step.need == Need::pairs && doubt.pairs < pairs_of_a_clear_case;
  };
  const bool controls_wait = seen.schedule && seen.schedule->batch_size > 1 &&
                             spec.max_runs > pairs_of_a_clear_case &&
                             std::ranges::any_of(undecided, is_soon_decided);
  for (const auto& doubt : undecided) {
    if (!controls_wait || doubt.step.need != Need::control || seen.benchmarks[doubt.benchmark].stages.empty())
      round.add(doubt);
  }
  return std::move(round).finish();
}

Seconds least_budget(const Observations& seen, const std::vector<Undecided>& undecided) {
  Seconds total{};
  for (const auto& doubt : undecided) {
    Seconds cheapest = Seconds::max();
    for (const auto& pair : seen.benchmarks[doubt.benchmark].pairs)
      cheapest = std::min(cheapest, pair.head.wall + pair.base.wall);
    total += seen.schedule ? least_budget(cheapest, seen.cpus) : cheapest * (fewest_pairs_to_hold - 1);
  }
  return total;
}

Seconds least_budget(Seconds whole_pair, std::size_t cpus) {
  return whole_pair *
         (pilot_pairs + fewest_pairs_to_hold / static_cast<double>(std::max<std::size_t>(cpus, 1)));
}

}  // namespace holdfast::checks::bench
