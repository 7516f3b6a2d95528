#pragma once
// A benchmark is judged in stages. A pilot fixes how it is run, and the test then uses fresh pairs only. If a
// guard or a suspicion calls for another method, that starts a new stage with its own share of the error.

#include "engine/bench/judge/judge.hpp"

namespace holdfast::checks::bench {

/// What a benchmark needs next, in rising order of precedence.
enum class Need {
  nothing,
  pairs,
  control,  ///< a pair that is in no test
  full_run,
  full_run_of_base,
  layouts,
  new_stage
};

struct Step {
  Need need = Need::nothing;
  Method method{};
  int controls = 1;  ///< the fewest that could settle it
};

inline constexpr int pilot_pairs = 3;
/// All but a close call is decided within this many pairs.
inline constexpr int pairs_of_a_clear_case = 32;
/// On a virtual machine, a neighbour can slow a run's CPU time by nearly this factor, for seconds on end.
inline constexpr double reach_of_noise = 2;
/// So the pilot's few pairs may call for a dearer method by chance. That method would cost far more than
/// settling the doubt with this many.
inline constexpr int pairs_in_doubt = 9;

/// For the compared targets of a benchmark that has had its first pair, and has no stage yet.
Step pilot_step(const Spec& spec, const Observations& seen, const std::vector<const Target*>& targets);
/// By the benchmark's longest run so far; 0 if its sides are too far apart to share a
/// count.
Seconds iteration_time(const std::vector<const Target*>& targets);
/// Whether, in most runs alone on each side, all of the target's time was spent on a CPU.
bool cpu_time_stands_for(const Observations& seen, const Target& target);

/// Gives a compared target the pairs of its benchmark's last stage.
void fill_pairs(const Spec& spec, const Observations& seen, Target& target);
/// What stands between the stage's decision and a verdict.
Step step_after(const Spec& spec, const Observations& seen, const Target& target, const Decision& decision);

/// The series' values from runs that show how long it takes: those alone, and as long as the last stage's.
std::vector<double> values_apart(const Observations& seen, const Series& series);

/// Whether other processes account for all the time that it spent off the CPU.
bool was_only_queued(const Usage& usage);
bool has_cpu_times(const Target& target);

}  // namespace holdfast::checks::bench
