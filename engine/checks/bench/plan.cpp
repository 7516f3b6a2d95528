#include "engine/checks/bench/plan.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "engine/checks/bench/paired.hpp"

namespace holdfast::checks::bench {
namespace {

/// The size of the environment shifts the stack, and with it what shares a cache line. Padding that is
/// uniform over a page makes every shift equally likely on both sides, whatever the lengths of their paths.
constexpr std::size_t page_size = 4096;

/// Rounds grow with the evidence, so that few pairs are wasted and the CPUs seldom wait for each other. A
/// suspect gets more, since it needs more.
int pairs_in_a_round(const Undecided& doubt) {
  if (doubt.leans_worse) return std::max(4, doubt.pairs / 8);
  if (doubt.pairs >= fewest_pairs_to_hold) return doubt.pairs / 8;
  // The round's pair alone may be the last that it needs.
  return std::clamp(fewest_pairs_to_hold - 1 - doubt.pairs, doubt.needs == Needs::pairs ? 1 : 0, 3);
}

class Round {
 public:
  Round(const Spec& spec, const Observations& seen, Random& random)
      : spec_(spec), seen_(seen), random_(random) {}

  void add(const Undecided& doubt) {
    const BenchmarkRuns& benchmark = seen_.benchmarks[doubt.benchmark];
    const Length usual = !seen_.schedule || benchmark.has_limit ? Length::full : Length::shortest;
    const Length longer = usual == Length::full ? usual : Length::longer;
    made_ = static_cast<int>(benchmark.pairs.size());
    most_ = std::max(spec_.max_runs, spec_.runs);
    // Pairs that a guard has set aside must not use up those that the test may have.
    if (seen_.schedule && doubt.pairs > 0) most_ += made_ - doubt.pairs;
    if (!seen_.schedule) {
      want(doubt, doubt.needs == Needs::pairs ? doubt.placement : Placement::alone, usual, 1);
    } else if (benchmark.pairs.empty()) {
      want(doubt, Placement::alone, usual, 1);
    } else if (doubt.needs == Needs::longer_pairs_alone) {
      want(doubt, Placement::alone, longer, 2);
    } else {
      if (doubt.needs != Needs::pairs) want(doubt, Placement::alone, usual, 1);
      if (!doubt.is_shown) want(doubt, doubt.placement, usual, pairs_in_a_round(doubt));
    }
  }

  std::vector<Job> finish() && {
    // A spell of noise must not fall on all the pairs of one benchmark. First runs keep the suite's order,
    // which tells namesakes apart.
    if (std::ranges::any_of(jobs_, [](const Job& job) { return job.number > 1; })) random_.shuffle(jobs_);
    return std::move(jobs_);
  }

 private:
  void want(const Undecided& doubt, Placement placement, Length length, int count) {
    const BenchmarkRuns& benchmark = seen_.benchmarks[doubt.benchmark];
    for (int copy = 0; copy < count && made_ < most_; ++copy) {
      const bool owed = ++made_ <= spec_.runs && (!seen_.schedule || benchmark.has_limit);
      const int layouts = benchmark.layouts == Layouts::ready ? benchmark.layout_count : 0;
      const auto [open, is_new] = open_.try_emplace(
          {benchmark.program, placement, length, layouts, benchmark.in_base, owed, copy}, 0);
      if (is_new || !can_join(jobs_[open->second], benchmark)) {
        open->second = jobs_.size();
        jobs_.push_back(new_job(placement, length, layouts, owed));
      }
      jobs_[open->second].benchmarks.push_back(doubt.benchmark);
    }
  }

  /// The results of one process are told apart by name.
  bool can_join(const Job& job, const BenchmarkRuns& benchmark) const {
    return seen_.schedule && job.benchmarks.size() < seen_.schedule->batch_size && !benchmark.name.empty() &&
           std::ranges::none_of(job.benchmarks, [&](std::size_t other) {
             const std::string& name = seen_.benchmarks[other].name;
             return name.empty() || name == benchmark.name;
           });
  }

  Job new_job(Placement placement, Length length, int layouts, bool owed) {
    Job job{.number = made_,
            .placement = placement,
            .length = length,
            .exclusive = placement == Placement::alone || !seen_.schedule,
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
  int made_ = 0;  ///< the pairs, seen and planned, of the benchmark being added
  int most_ = 0;
  std::vector<Job> jobs_;
  /// The job that others of its kind may join.
  std::map<std::tuple<std::string, Placement, Length, int, bool, bool, int>, std::size_t> open_;
};

}  // namespace

std::vector<Job> plan_round(const Spec& spec, const Observations& seen,
                            const std::vector<Undecided>& undecided, Random& random) {
  Round round(spec, seen, random);
  for (const auto& doubt : undecided) round.add(doubt);
  return std::move(round).finish();
}

Seconds least_budget(const Observations& seen, const std::vector<Undecided>& undecided) {
  Seconds total{};
  for (const auto& doubt : undecided) {
    Seconds cheapest = Seconds::max();
    for (const auto& pair : seen.benchmarks[doubt.benchmark].pairs)
      cheapest = std::min(cheapest, pair.head.wall + pair.base.wall);
    total += least_budget(cheapest, seen.schedule && doubt.placement != Placement::alone ? seen.cpus : 1);
  }
  return total;
}

Seconds least_budget(Seconds whole_pair, std::size_t cpus) {
  // The last pair has only to start within the budget.
  const double shared = fewest_pairs_to_hold - 1 - lead_to_hold;
  return whole_pair * (lead_to_hold + shared / static_cast<double>(std::max<std::size_t>(cpus, 1)));
}

}  // namespace holdfast::checks::bench
