#pragma once

#include <array>

#include "engine/bench/measure/plan.hpp"
#include "engine/bench/measure/recorder.hpp"
#include "engine/bench/measure/suite.hpp"
#include "engine/checks/driver.hpp"

namespace holdfast::checks::bench {

/// One side of a check: head, or what it is compared with.
struct Arm {
  const Sampler& sampler;
  Recorder recorder;
  SuiteSide* suite = nullptr;  ///< null if the command is run whole
};

/// A bench check's runs.
class Experiment {
 public:
  /// By Role; none for a side that was not run.
  using Samples = std::array<std::optional<Sample>, 2>;

  /// `arms` is by Role. The budget counts from `start`.
  Experiment(const Spec& spec, Context& context, std::vector<Arm>& arms, Observations& seen, Seconds start);

  /// Runs on these CPUs until all is decided, or only until each benchmark has had its first pair.
  void conduct(const std::vector<int>& cpus, bool only_first_pairs = false);
  /// Where one slow start of each side made all the first pairs, the whole runs are another such pair.
  void count_as_pair(const Samples& wholes);

 private:
  std::vector<Job> plan();
  Samples run(const Job& job, std::optional<int> cpu) const;
  void record(const Job& job, Samples samples);
  std::vector<Undecided> still_undecided();
  void leave_stragglers(std::vector<Undecided>& undecided);
  bool advance(const std::vector<Undecided>& undecided);
  void link_layouts(std::size_t index);
  void weigh_full_runs(std::vector<Job>& jobs);
  void show_progress(const std::vector<Undecided>& undecided);
  Sample run_side(const Job& job, std::size_t side, std::optional<int> cpu) const;
  void record_whole(const Job& job, Samples samples);
  void record_suite(const Job& job, const Samples& samples);
  void record_full_run(const Job& job, const Samples& samples);
  bool fall_back(const Job& job, const Fault& fault);
  void add_pairs(const Job& job, const Samples& samples);
  void add_pair(const Job& job, std::size_t index, const Samples& samples);

  const Spec& spec_;
  Context& context_;
  std::vector<Arm>& arms_;
  Observations& seen_;
  Random random_;
  Budget budget_;
  std::vector<double> full_run_times_;  ///< in seconds
  int jobs_made_ = 0;
  Job last_job_;
  bool only_first_pairs_ = false;
  bool budget_weighed_ = false;
  int total_ = 0;  ///< of the progress line; 0 until it is begun
  int done_ = 0;
};

}  // namespace holdfast::checks::bench
