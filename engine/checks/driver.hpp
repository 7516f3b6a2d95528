#pragma once
// What ends a check's runs, and the loop for those that are made in batches: plan from what is known, run,
// record, and plan again.

#include <algorithm>
#include <atomic>
#include <cmath>
#include <functional>
#include <mutex>
#include <optional>
#include <vector>

#include "engine/process/runner.hpp"

namespace holdfast::checks {

/// The time that a check may spend, and whether it has been stopped. Threads may share it.
class Budget {
 public:
  /// It starts now. With no `length` it never runs out.
  Budget(const process::Runner& clock, std::optional<Seconds> length) : clock_(clock) { restart(length); }

  void restart(std::optional<Seconds> length) {
    length_ = length.value_or(Seconds(HUGE_VAL));
    start_ = clock_.now();
  }
  /// For work that is not counted; or, if negative, that was done before the start.
  void extend(Seconds more) { start_ += more; }
  Seconds left() const { return length_ - (clock_.now() - start_); }
  bool is_spent() const { return left() <= Seconds(0); }

  void stop() { stopped_ = true; }
  bool is_stopped() const { return stopped_; }
  /// Whether a run may start, in work that gets only this share of the whole.
  bool allows(double share = 1) const { return !stopped_ && clock_.now() - start_ < length_ * share; }

 private:
  const process::Runner& clock_;
  Seconds length_{};
  Seconds start_{};
  std::atomic<bool> stopped_ = false;
};

/// How the jobs of a batch share the machine. By default they run in turn.
struct Lanes {
  process::Runner* runner = nullptr;       ///< needed for more than one lane
  std::vector<std::optional<int>> cpus{};  ///< one for each lane; none where any CPU will do
  /// Record in the order of the plan, after the batch has run, instead of as each job ends.
  bool in_order = false;
};

/// `plan()` gives the next batch, and an empty one ends the loop. `run(job, cpu)` gives what was seen; it may
/// be called from several threads. `record(job, seen)` is never called twice at once. No job starts once the
/// budget is stopped or, unless its `owed` is set, spent. Jobs whose `exclusive` is set run after the others
/// of their batch, and have the machine to themselves.
void drive(const Budget& budget, const auto& plan, const auto& run, const auto& record, Lanes lanes = {}) {
  if (lanes.cpus.empty()) lanes.cpus.emplace_back();
  const auto is_exclusive = [](const auto& job) {
    if constexpr (requires { job.exclusive; }) return job.exclusive;
    return false;
  };
  const auto is_due = [&](const auto& job) {
    if constexpr (requires { job.owed; }) return job.owed ? !budget.is_stopped() : budget.allows();
    return budget.allows();
  };
  std::size_t turn = 0;
  for (auto jobs = plan(); std::ranges::any_of(jobs, is_due); jobs = plan()) {
    std::vector<std::optional<decltype(run(jobs[0], lanes.cpus[0]))>> waiting(jobs.size());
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
          if (is_exclusive(jobs[job]) || !is_due(jobs[job])) continue;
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
      if (is_exclusive(jobs[job]) && is_due(jobs[job]))
        waiting[job] = run(jobs[job], lanes.cpus[turn++ % lanes.cpus.size()]);
      finish(job);
    }
  }
}

}  // namespace holdfast::checks
