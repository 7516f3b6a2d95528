#pragma once

#include "engine/bench/measure/sampler.hpp"

namespace holdfast::checks::bench {

/// Where the CPU time behind a benchmark's numbers comes from.
struct CpuTime {
  std::string measure{};               ///< the reading NAME:`measure` is behind NAME
  std::optional<Seconds> iteration{};  ///< by a clock that holdfast supplied
};

/// Adds one side's samples to the observations.
class Recorder {
 public:
  Recorder(const Spec& spec, Role role, Observations& seen);

  /// A run of the whole command, with its `process.` numbers and those that the rules define.
  void add_whole(Sample sample);
  /// One benchmark's part of a run.
  void add(std::size_t benchmark, const std::vector<numbers::Reading>& readings, const CpuTime& cpu);
  /// What a run tells besides its numbers.
  void note(const Sample& sample);
  /// Whether these readings have each number that the benchmark's runs have printed so far.
  bool is_complete(std::size_t benchmark, const std::vector<numbers::Reading>& readings) const;

 private:
  void note_unread(const numbers::Extraction& extraction);
  bool admits(const numbers::Reading& reading);
  void add_process_numbers(const process::Outcome& outcome);
  void add_ratios();

  const Spec& spec_;
  Role role_;
  Observations& seen_;
  Side& side_;
  std::optional<numbers::Extraction> first_;
  std::optional<std::set<std::string>> defined_;  ///< the names that rules give numbers of their own
};

}  // namespace holdfast::checks::bench
