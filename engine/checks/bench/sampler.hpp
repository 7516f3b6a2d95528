#pragma once

#include <optional>

#include <holdfast/checks/bench/observations.hpp>
#include <holdfast/checks/bench/spec.hpp>
#include <holdfast/checks/context.hpp>

namespace holdfast::checks::bench {

/// Makes the runs of one side, and turns each into readings.
class Sampler {
 public:
  enum class Role { head, base };
  Sampler(const Spec& spec, Context& context, Tree tree, Role role, Observations& seen);

  /// Run 0 is a warm-up. `padding` is how many bytes to add to the environment. Returns false if collecting
  /// has to stop: after a mishap, a change of shape or an interrupt.
  bool run(int number, std::size_t padding);

 private:
  bool admit(const process::Captured& run, int number);
  bool read(const std::vector<numbers::Stream>& streams, int number);
  void add_process_numbers(const process::Outcome& outcome);
  void add_defined_numbers(const std::vector<numbers::Stream>& streams);
  Result<numbers::Reading> derive(const Hold& hold, const std::vector<numbers::Stream>& streams) const;
  bool give_up(int number, const std::string& what, const std::string& log = {});

  const Spec& spec_;
  Context& context_;
  Tree tree_;
  Role role_;
  Common common_;
  Observations& seen_;
  Side& side_;
  std::optional<numbers::Extraction> first_;
};

}  // namespace holdfast::checks::bench
