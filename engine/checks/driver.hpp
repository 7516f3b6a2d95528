#pragma once
// The loop that drives an experiment: plan a batch of jobs from what is known, run it, and record what it
// gave.

#include <algorithm>
#include <atomic>
#include <functional>
#include <optional>
#include <vector>

#include <holdfast/process/runner.hpp>

namespace holdfast::checks {

/// An `Experiment` has:
///
///     std::vector<Job> plan();             the next batch; an empty one ends the loop
///     bool is_due(const Job&) const;       false if it should no longer start, as after the budget
///     Seen run(const Job&, optional<int>)  on that CPU, perhaps beside other jobs
///     void record(const Job&, Seen)        in the order of the plan, whatever the order of the runs
///
/// A job whose `exclusive` is set has the machine to itself. The others run first, one on each of `cpus`.
template <typename Experiment>
void drive(Experiment& experiment, process::Runner& runner, const std::vector<int>& cpus) {
  std::size_t turn = 0;
  for (auto jobs = experiment.plan(); !jobs.empty(); jobs = experiment.plan()) {
    std::vector<std::optional<decltype(experiment.run(jobs[0], 0))>> results(jobs.size());
    const auto attempt = [&](std::size_t job, std::size_t lane) {
      if (!experiment.is_due(jobs[job])) return;
      results[job] =
          experiment.run(jobs[job], cpus.empty() ? std::nullopt : std::optional(cpus[lane % cpus.size()]));
    };
    std::vector<std::size_t> shared;
    for (std::size_t job = 0; job < jobs.size(); ++job) {
      if (!jobs[job].exclusive) shared.push_back(job);
    }
    std::atomic<std::size_t> next = 0;
    std::vector<std::function<void()>> lanes;
    for (std::size_t lane = 0; lane < std::min(shared.size(), std::max<std::size_t>(cpus.size(), 1));
         ++lane) {
      lanes.emplace_back([&, lane] {
        for (std::size_t at = next++; at < shared.size(); at = next++) attempt(shared[at], lane);
      });
    }
    runner.concurrently(lanes);
    for (std::size_t job = 0; job < jobs.size(); ++job) {
      if (jobs[job].exclusive) attempt(job, turn++);
      if (results[job]) experiment.record(jobs[job], std::move(*results[job]));
    }
  }
}

}  // namespace holdfast::checks
