#pragma once
// The one loop of every check and search: plan a batch of jobs from what is known, run them, record what they
// gave, and plan again.

#include <atomic>
#include <functional>
#include <mutex>
#include <optional>
#include <vector>

#include <holdfast/process/runner.hpp>

namespace holdfast::checks {

/// How the jobs of a batch share the machine. By default they run in turn.
struct Lanes {
  process::Runner* runner = nullptr;       ///< needed for more than one lane
  std::vector<std::optional<int>> cpus{};  ///< one for each lane; none where any CPU will do
  /// Record in the order of the plan, after the batch has run, instead of as each job ends.
  bool in_order = false;
};

/// `plan()` gives the next batch, and an empty one ends the loop. `run(job, cpu)` gives what was seen, or
/// none if the job is no longer due; it may be called from several threads. `record(job, seen)` is never
/// called twice at once. Jobs whose `exclusive` is set run after the others of their batch, and have the
/// machine to themselves.
void drive(const auto& plan, const auto& run, const auto& record, Lanes lanes = {}) {
  if (lanes.cpus.empty()) lanes.cpus.emplace_back();
  const auto is_exclusive = [](const auto& job) {
    if constexpr (requires { job.exclusive; }) return job.exclusive;
    return false;
  };
  std::size_t turn = 0;
  for (auto jobs = plan(); !jobs.empty(); jobs = plan()) {
    std::vector<decltype(run(jobs[0], lanes.cpus[0]))> waiting(jobs.size());
    std::atomic<std::size_t> next = 0;
    std::mutex recording;
    const auto finish = [&](std::size_t job) {
      const std::lock_guard lock(recording);
      if (waiting[job]) record(jobs[job], std::move(*waiting[job]));
      waiting[job].reset();
    };
    const auto work = [&](std::size_t lane) {
      try {
        for (std::size_t job = next++; job < jobs.size(); job = next++) {
          if (is_exclusive(jobs[job])) continue;
          waiting[job] = run(jobs[job], lanes.cpus[lane]);
          if (!lanes.in_order) finish(job);
        }
      } catch (...) {
        next = jobs.size();
        throw;
      }
    };
    std::vector<std::function<void()>> tasks;
    for (std::size_t lane = 0; lane < std::min(lanes.cpus.size(), jobs.size()); ++lane)
      tasks.emplace_back([&work, lane] { work(lane); });
    tasks.size() == 1 ? work(0) : lanes.runner->concurrently(tasks);
    for (std::size_t job = 0; job < jobs.size(); ++job) {
      if (is_exclusive(jobs[job])) waiting[job] = run(jobs[job], lanes.cpus[turn++ % lanes.cpus.size()]);
      finish(job);
    }
  }
}

/// For a plan of one job at a time: `next()` gives it, or none at the end.
void drive_one_by_one(const auto& next, const auto& run, const auto& record) {
  const auto plan = [&] {
    const auto job = next();
    return job ? std::vector(1, *job) : std::vector<typename decltype(job)::value_type>{};
  };
  drive(
      plan,
      [&](const auto& job, std::optional<int> /*cpu*/) {
        return std::optional<decltype(run(job))>(std::in_place, run(job));
      },
      record);
}

}  // namespace holdfast::checks
