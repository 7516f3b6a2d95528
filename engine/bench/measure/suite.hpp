#pragma once
// One side's suite, run benchmark by benchmark under the names that a whole run gives its numbers.

#include <deque>
#include <map>

#include "engine/bench/measure/build.hpp"
#include "engine/bench/measure/recorder.hpp"

namespace holdfast::checks::bench {

/// The first rule that is about the whole command, and so cannot be judged one benchmark at a time; null if
/// none is.
const NumberRule* whole_command_rule(const Spec& spec);

struct NamedAdapter {
  std::string harness{};
  std::unique_ptr<Adapter> adapter{};  ///< null if there is none for the command
};
NamedAdapter adapter_for(const Spec& spec, const Words& run, const std::filesystem::path& cwd);

class SuiteSide {
 public:
  SuiteSide(const Sampler& sampler, Context& context, std::unique_ptr<Adapter> adapter);

  const Adapter& adapter() const { return *adapter_; }
  /// Throws an Error if the harness cannot list its benchmarks.
  const Listing& list();
  /// Runs the shortened suite whole. That warms it up, and shows which numbers it has and what they are
  /// called.
  const Sample& run_whole(const std::function<void(const Invocation&)>& before_each);
  /// The lengths to run it for, which are both the full one if it cannot be shortened.
  Schedule schedule(std::string harness) const;
  /// Makes this benchmark, which is a copy of a listed one, the whole suite.
  void keep_only(Benchmark benchmark);

  /// From now on the scheduler's benchmark `index` is this one.
  void assign(std::size_t index, const Benchmark& benchmark) { assigned_[index].benchmark = benchmark; }
  /// Layout 0 is the build itself.
  Invocation invocation(const Observations& seen, const std::vector<std::size_t>& benchmarks,
                        const Method& method, int layout) const;
  /// One for each of the `repeats` if the run gave just those, and else one for the whole run.
  std::vector<CpuTime> cpu_times_of(std::size_t benchmark, const Sample& sample, std::size_t repeats) const;
  /// Links other layouts of the benchmark's program in place of any that it had, and returns how many.
  int build_layouts(std::size_t benchmark);

  /// The benchmark's own readings from a run, renamed. In its first run it claims their names.
  std::vector<numbers::Reading> readings_of(std::size_t benchmark, const Sample& sample);
  /// Numbers of the whole run that no benchmark has claimed.
  std::vector<numbers::Reading> unclaimed() const;
  /// Numbers that a benchmark printed, but that the whole run had no more of.
  const std::vector<numbers::Reading>& surplus() const { return surplus_; }

 private:
  struct Assigned {
    Benchmark benchmark{};
    bool has_run = false;
    std::map<std::string, std::vector<const numbers::Reading*>> claimed{};  ///< by key, in the order printed
  };
  std::string key_of(const numbers::Reading& reading) const;

  const Sampler& sampler_;
  TreeBuild build_;
  std::unique_ptr<Adapter> adapter_;
  Listing listing_;
  bool is_narrowed_ = false;
  Sample whole_;
  std::map<std::string, std::deque<const numbers::Reading*>> unclaimed_;  ///< by key
  std::vector<numbers::Reading> surplus_;
  std::map<std::size_t, Assigned> assigned_;
  std::map<std::string, std::vector<std::filesystem::path>> layouts_;  ///< by program
};

}  // namespace holdfast::checks::bench
