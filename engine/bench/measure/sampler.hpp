#pragma once

#include <optional>

#include "engine/bench/harnesses/adapter.hpp"
#include "engine/bench/judge/judge.hpp"
#include "engine/bench/observations.hpp"
#include "engine/checks/context.hpp"
#include <holdfast/checks/bench/spec.hpp>

namespace holdfast::checks::bench {

/// What one run gave.
struct Sample {
  process::Outcome outcome{};
  std::optional<Fault> fault{};
  bool requests_failed = false;  ///< that is the fault
  bool was_read = false;         ///< a run that reports an error in one row has a fault, but has numbers too
  numbers::Extraction extraction{};
  std::vector<numbers::Reading> defined{};  ///< by `match` and `size`
  std::map<std::string, std::string> underivable{};
  std::set<std::string> matched_twice{};
  std::vector<std::string> stale_reports{};
  std::string last_output{};
  Words argv{};
  std::multimap<std::string, double> cpu_seconds{};  ///< of an iteration, by benchmark, from a supplied clock
};

struct RunSettings {
  int number = 0;           ///< 0 is a warm-up, whose output is not read
  std::size_t padding = 0;  ///< bytes to add to the environment
  std::optional<int> cpu{};
  bool pinned = false;
  std::optional<Seconds> timeout{};  ///< applies if it is less than the check's own
  std::function<void(const Invocation&)> before_each{};
};

/// Runs commands in one side's build, and reads what they print. It may be used from several threads at once.
class Sampler {
 public:
  Sampler(const Spec& spec, Context& context, Tree tree, Role role);

  const Tree& tree() const { return tree_; }
  /// The check's keys, with this side's command.
  const CheckConfig& common() const { return common_; }
  /// The same, with the invocation for `run`.
  CheckConfig config_for(const Invocation& invocation) const;
  process::Command command(const Invocation& invocation, const std::optional<RunVariables>& variables) const;
  /// The outputs of several invocations are read as one.
  Sample run(const std::vector<Invocation>& invocations, const RunSettings& settings) const;

 private:
  struct Printed;
  void start(const Invocation& invocation, const RunSettings& settings, Printed& printed,
             Sample& sample) const;
  void read(const Printed& printed, Sample& sample) const;

  const Spec& spec_;
  Context& context_;
  Tree tree_;
  Role role_;
  CheckConfig common_;
};

bool is_ignored(const Spec& spec, const std::string& text);

}  // namespace holdfast::checks::bench
