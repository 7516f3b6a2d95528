#include "engine/bench/measure/experiment.hpp"

#include <algorithm>
#include <functional>
#include <set>

#include "engine/bench/report/wording.hpp"

namespace holdfast::checks::bench {
namespace {

/// Two copies that deadlock must not hang the check: a run in company gets this long.
Seconds patience(const Observations& seen, const Job& job) {
  Seconds alone{};
  for (const auto index : job.benchmarks) {
    Seconds longest{};
    for (const auto& pair : seen.benchmarks[index].pairs)
      longest = std::max(longest, pair.head.wall + pair.base.wall);
    alone += longest;
  }
  return 10 * alone * job.repeats + Seconds(10);
}

/// Watching does not see everything, so a first pair that is far apart is measured after all.
bool gave_the_same(const Spec& spec, const Observations& seen) {
  return std::ranges::none_of(find_targets(spec, seen).targets, [](const Target& target) {
    return target.paired && lead_of_worse(*target.paired) > 0 &&
           (!target.is_speed || !could_be_layout(*target.paired));
  });
}

}  // namespace

Experiment::Experiment(const Spec& spec, Context& context, std::vector<Arm>& arms, Observations& seen,
                       Seconds start)
    : spec_(spec),
      context_(context),
      arms_(arms),
      seen_(seen),
      random_(context.seed),
      budget_(context.runner, spec.budget) {
  budget_.extend(start - context.runner.now());
}

void Experiment::conduct(const std::vector<int>& cpus, bool only_first_pairs) {
  only_first_pairs_ = only_first_pairs;
  drive(
      budget_, [&] { return plan(); }, [&](const Job& job, std::optional<int> cpu) { return run(job, cpu); },
      [&](const Job& job, Samples samples) { record(job, std::move(samples)); },
      {&context_.runner, {cpus.begin(), cpus.end()}, true});
}

void Experiment::count_as_pair(const Samples& wholes) {
  if (seen_.schedule->batch_size > 1 && jobs_made_ == 1 && last_job_.need == Need::control)
    add_pairs(last_job_, wholes);
}

std::vector<Job> Experiment::plan() {
  if (budget_.is_stopped()) return {};
  auto undecided = still_undecided();
  while (budget_.allows() && advance(undecided)) undecided = still_undecided();
  std::erase_if(undecided, [](const Undecided& doubt) { return doubt.step.need >= Need::layouts; });
  show_progress(undecided);
  auto jobs = plan_round(spec_, seen_, undecided, random_);
  if (budget_.allows()) weigh_full_runs(jobs);
  return jobs;
}

/// The first few show whether the budget has room for the rest.
void Experiment::weigh_full_runs(std::vector<Job>& jobs) {
  const auto cpus = std::max<std::size_t>(seen_.cpus, 1);
  const auto is_full = [](const Job& job) { return job.need == Need::full_run && !job.exclusive; };
  const auto pending = static_cast<std::size_t>(std::ranges::count_if(jobs, is_full));
  if (pending <= 4 * cpus) return;
  std::stable_partition(jobs.begin(), jobs.end(), is_full);
  if (full_run_times_.empty()) return jobs.resize(2 * cpus);
  const Seconds ahead(stats::median(full_run_times_) * static_cast<double>(pending) /
                      static_cast<double>(cpus));
  if (ahead < budget_.left()) return;
  seen_.least_budget = spec_.budget + ahead - budget_.left();
  jobs.clear();
}

std::vector<Undecided> Experiment::still_undecided() {
  std::vector<Undecided> unseen;
  for (std::size_t index = 0; index < seen_.benchmarks.size(); ++index) {
    const BenchmarkRuns& benchmark = seen_.benchmarks[index];
    if (!benchmark.pairs.empty()) continue;
    const Method first{.length = seen_.schedule ? seen_.schedule->shortest : full_length};
    unseen.push_back({index, benchmark.stages.empty() ? Step{Need::control, first} : Step{Need::pairs}});
  }
  if (!unseen.empty() || only_first_pairs_) return unseen;
  const BenchmarkRuns& whole = seen_.benchmarks.front();
  const bool owes_runs =
      !seen_.schedule && seen_.head.runs() < spec_.runs && (!whole.is_identical || whole.has_limit);
  const Undecided owed{.step = {whole.stages.empty() ? Need::control : Need::pairs,
                                whole.stages.empty() ? Method{} : whole.stages.back()}};
  if (owes_runs && !spec_.compares()) return {owed};

  Assessment assessment = assess(spec_, seen_);
  const bool owed_runs_can_decide = !seen_.schedule && spec_.runs >= fewest_pairs_to_hold;
  if (assessment.is_noisy && !owed_runs_can_decide && !std::exchange(budget_weighed_, true)) {
    if (const Seconds least = least_budget(seen_, assessment.undecided); least > spec_.budget) {
      seen_.least_budget = least;
      return {};
    }
  }
  if (owes_runs && assessment.undecided.empty()) return {owed};
  if (context_.choices.fail_fast && assessment.has_regression && !owes_runs &&
      !assessment.undecided.empty()) {
    seen_.ended_early = true;
    return {};
  }
  // A close call cannot change a red verdict. It is taken up again if a safeguard overrules that.
  if (assessment.seems_regressed && !owes_runs &&
      std::erase_if(assessment.undecided, std::mem_fn(&Undecided::is_close_call)) > 0)
    seen_.left_close_calls = assessment.has_regression;
  leave_stragglers(assessment.undecided);
  return std::move(assessment.undecided);
}

/// Only where `inconclusive` passes, and nearly all of the suite is decided without them.
void Experiment::leave_stragglers(std::vector<Undecided>& undecided) {
  constexpr int benchmarks_for_each = 34;
  const bool may_leave = context_.choices.lets_inconclusive_pass && !spec_.common.strict &&
                         std::ranges::count_if(undecided, &Undecided::is_straggler) * benchmarks_for_each <
                             std::ssize(seen_.benchmarks);
  for (const auto& doubt : undecided)
    seen_.benchmarks[doubt.benchmark].was_left = may_leave && doubt.is_straggler;
  if (may_leave) std::erase_if(undecided, std::mem_fn(&Undecided::is_straggler));
}

/// Does what needs no run. Returns whether any benchmark asked for that.
bool Experiment::advance(const std::vector<Undecided>& undecided) {
  bool asked = false;
  std::set<std::string> linked;
  for (const auto& doubt : undecided) {
    BenchmarkRuns& benchmark = seen_.benchmarks[doubt.benchmark];
    if (benchmark.stages.empty()) benchmark.iteration = doubt.iteration;
    asked |= doubt.step.need >= Need::layouts;
    if (doubt.step.need == Need::new_stage) benchmark.stages.push_back(doubt.step.method);
    if (doubt.step.need == Need::layouts && linked.insert(benchmark.program).second)
      link_layouts(doubt.benchmark);
  }
  return asked;
}

/// They serve every benchmark of the same program.
void Experiment::link_layouts(std::size_t index) {
  const Seconds start = context_.runner.now();
  const Layouts before = seen_.benchmarks[index].layouts;
  const int of_head = arms_[0].suite->build_layouts(index);
  const int count = of_head == 0 ? 0 : std::min(of_head, arms_[1].suite->build_layouts(index));
  for (BenchmarkRuns& benchmark : seen_.benchmarks) {
    if (benchmark.layouts != before || benchmark.program != seen_.benchmarks[index].program) continue;
    benchmark.layout_count = count;
    benchmark.layouts = count > 0 ? Layouts::ready : Layouts::unavailable;
    if (arms_[0].suite->adapter().draws_layouts()) benchmark.drawn_after = benchmark.pairs.size();
  }
  // Only the first are a build, which the budget leaves out. Later ones are what a close call costs.
  const Seconds building = context_.runner.now() - start;
  if (before == Layouts::untried) budget_.extend(building);
  // A build takes over the progress line.
  if (building > Seconds(0.01)) total_ = 0;
}

void Experiment::show_progress(const std::vector<Undecided>& undecided) {
  if (total_ == 0) {
    total_ = seen_.schedule     ? static_cast<int>(seen_.benchmarks.size()) - 1
             : spec_.compares() ? spec_.max_runs
                                : spec_.runs;
    context_.progress.begin(spec_.common.name + (seen_.schedule ? ": benchmarks decided" : ""), total_);
    if (spec_.compares()) context_.progress.limit(budget_.left());
  }
  if (seen_.schedule) {
    done_ = only_first_pairs_ ? 0 : total_ - static_cast<int>(undecided.size());
  } else {
    done_ = seen_.head.runs();
    context_.progress.advance(done_, spec_.compares()     ? ""
                                     : done_ > spec_.runs ? "a limit is still open"
                                                          : "");
  }
}

Experiment::Samples Experiment::run(const Job& job, std::optional<int> cpu) const {
  Samples samples;
  if (job.need >= Need::full_run) {
    const std::size_t side = job.need == Need::full_run ? 0 : 1;
    samples.at(side) = run_side(job, side, cpu);
    return samples;
  }
  const BenchmarkRuns& benchmark = seen_.benchmarks[job.benchmarks.front()];
  const bool paired = arms_.size() == 2 && benchmark.in_base && (!benchmark.is_identical || job.number == 1);
  const std::size_t first = paired && job.base_first ? 1 : 0;
  const auto side = [&](std::size_t which) {
    return [&, which] { samples[which] = run_side(job, which, cpu); };
  };
  if (job.method.placement == Placement::together) {
    context_.runner.concurrently({side(first), side(1 - first)});
  } else {
    side(first)();
    if (paired && !samples[first]->fault) side(1 - first)();
  }
  if (seen_.schedule) context_.progress.advance(done_);
  return samples;
}

Sample Experiment::run_side(const Job& job, std::size_t side, std::optional<int> cpu) const {
  const Arm& arm = arms_[side];
  Invocation invocation{.argv = arm.sampler.common().run};
  if (arm.suite != nullptr) {
    invocation = arm.suite->invocation(seen_, job.benchmarks, job.method, job.layout[side]);
  }
  if (job.repeats > 1) invocation.env["HOLDFAST_REPEATS"] = std::to_string(job.repeats);
  const bool pinned = job.method.placement != Placement::alone;
  return arm.sampler.run(
      {invocation},
      {.number = job.number,
       .padding = job.padding[side],
       .cpu = cpu,
       .pinned = pinned,
       .timeout = pinned && job.need < Need::full_run ? std::optional(patience(seen_, job)) : std::nullopt});
}

void Experiment::record(const Job& job, Samples samples) {
  if (budget_.is_stopped()) return;
  ++jobs_made_;
  last_job_ = job;
  for (std::size_t side = 0; side < samples.size(); ++side) {
    if (!samples[side] || !samples[side]->fault) continue;
    const Sample& failed = *samples[side];
    if (failed.outcome.ending != process::Ending::interrupted && fall_back(job, *failed.fault)) return;
    budget_.stop();
    if (only_first_pairs_) {
      seen_.ran_whole = {RanWhole::Cause::not_apart, seen_.benchmarks[job.benchmarks.front()].name,
                         failed.fault->cause + "\n" + failed.fault->log};
    } else {
      seen_.collection_error = failed_run(spec_, static_cast<Role>(side), job.number, failed);
    }
  }
  if (!seen_.schedule) return record_whole(job, std::move(samples));
  if (!budget_.is_stopped())
    job.need >= Need::full_run ? record_full_run(job, samples) : record_suite(job, samples);
}

void Experiment::record_full_run(const Job& job, const Samples& samples) {
  const std::size_t side = samples[0] ? 0 : 1;
  const process::Outcome& outcome = samples.at(side)->outcome;
  full_run_times_.push_back(outcome.wall.count());
  for (const auto index : job.benchmarks) {
    ++seen_.benchmarks[index].full_runs.at(side);
    for (auto reading : arms_[side].suite->readings_of(index, *samples.at(side))) {
      // Less the time that it waited for a CPU.
      if (numbers::is_time(reading.unit)) reading.value *= 1 - outcome.queued / outcome.wall;
      (side == 0 ? seen_.head : seen_.base).add_full_value(reading);
    }
  }
}

void Experiment::record_whole(const Job& job, Samples samples) {
  for (std::size_t side = 0; side < arms_.size() && job.method.placement != Placement::alone &&
                             !budget_.is_stopped() && samples[side];
       ++side) {
    auto readings = samples[side]->extraction.readings;
    readings.insert(readings.end(), samples[side]->defined.begin(), samples[side]->defined.end());
    if (!arms_[side].recorder.is_complete(0, readings) && fall_back(job, {"a number was missing"})) return;
  }
  add_pair(job, 0, samples);
  for (std::size_t side = 0; side < arms_.size(); ++side) {
    if (!samples[side]) continue;
    arms_[side].recorder.note(*samples[side]);
    if (samples[side]->was_read) arms_[side].recorder.add_whole(std::move(*samples[side]));
  }
  if (seen_.shape_change) budget_.stop();
  if (seen_.benchmarks.front().is_identical && job.number == 1)
    seen_.benchmarks.front().is_identical = gave_the_same(spec_, seen_);
}

void Experiment::record_suite(const Job& job, const Samples& samples) {
  for (std::size_t side = 0; side < arms_.size() && samples[side]; ++side) {
    for (const auto index : job.benchmarks) {
      const auto readings = arms_[side].suite->readings_of(index, *samples[side]);
      if (!arms_[side].recorder.is_complete(index, readings) && fall_back(job, {"a number was missing"}))
        return;
    }
  }
  for (std::size_t side = 0; side < arms_.size() && samples[side]; ++side)
    arms_[side].recorder.note(*samples[side]);
  add_pairs(job, samples);
}

void Experiment::add_pairs(const Job& job, const Samples& samples) {
  for (const auto index : job.benchmarks) {
    const std::size_t sides = samples[1] && seen_.benchmarks[index].in_base ? 2 : 1;
    std::array<std::vector<CpuTime>, 2> times;
    std::array<std::vector<numbers::Reading>, 2> readings;
    for (std::size_t side = 0; side < sides; ++side) {
      times.at(side) = arms_[side].suite->cpu_times_of(index, *samples.at(side), job.repeats);
      readings.at(side) = arms_[side].suite->readings_of(index, *samples.at(side));
    }
    for (std::size_t pair = 0; pair < std::min(times[0].size(), times.at(sides - 1).size()); ++pair) {
      add_pair(job, index, samples);
      for (std::size_t side = 0; side < sides; ++side)
        arms_[side].recorder.add(index, readings.at(side), times.at(side)[pair]);
    }
  }
}

/// A pair that went wrong in company, or in a layout of our making, says nothing about the benchmark. Returns
/// whether this was one; its benchmarks then do without from now on.
bool Experiment::fall_back(const Job& job, const Fault& fault) {
  for (const auto index : job.benchmarks) {
    BenchmarkRuns& benchmark = seen_.benchmarks[index];
    if (job.method.placement != Placement::alone) {
      benchmark.failed_in_company = true;
    } else if (job.layout[0] > 0) {
      benchmark.layouts = Layouts::unavailable;
    } else {
      return false;
    }
    benchmark.discarded = fault;
  }
  return true;
}

void Experiment::add_pair(const Job& job, std::size_t index, const Samples& samples) {
  const auto share = [&](const std::optional<Sample>& sample) {
    const auto count = static_cast<double>(job.benchmarks.size() * job.repeats);
    return sample ? Usage{sample->outcome.wall / count, sample->outcome.cpu / count,
                          sample->outcome.queued / count}
                  : Usage{};
  };
  BenchmarkRuns& benchmark = seen_.benchmarks[index];
  benchmark.pairs.push_back({job.method, job.need == Need::pairs ? benchmark.stages.size() : 0,
                             share(samples[0]), share(samples[1])});
}

}  // namespace holdfast::checks::bench
