#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "engine/base/random.hpp"
#include "engine/checks/flake/why/trials.hpp"

namespace holdfast::checks::flake::why {

/// One condition, and what happened under it.
struct Arm {
  Condition condition{};
  Count count{};
  int tries = 0;      ///< also counts runs in which the test had no result
  bool ready = true;  ///< false while it waits for a run to replay
  std::optional<Sample> failure{};
  std::optional<Sample> pass{};
};

struct Variation {
  Cause cause = Cause::order;
  std::string label{};
  Condition condition{};
};

/// `usual` with one thing about its surroundings changed, in each way that the machine and the check allow.
std::vector<Variation> surroundings(const Condition& usual, const Spec& spec,
                                    const MachineVariables& variables);

/// Samples every condition in rounds of random order, until a cause is supported or none is left to hope for.
class Experiment {
 public:
  Experiment(Trials& trials, const Spec& spec, const MachineVariables& variables, std::uint64_t seed);
  /// Says whether it finished before the budget did.
  bool conduct();

  std::vector<Contrast> contrasts() const;
  const std::vector<Untried>& untried() const { return untried_; }
  /// Null if the test cannot be run alone.
  const Arm* alone() const { return alone_; }
  /// The arms that run the whole suite in some order.
  std::vector<const Arm*> orders() const;
  /// The arm to reproduce the failure from: `contrast`'s worse side or, with none, the plainest that failed.
  const Arm* failing_arm(const Contrast* contrast) const;

 private:
  struct Pair {
    Arm* varied = nullptr;
    Arm* control = nullptr;
    Contrast seen{};  ///< at the latest look
    bool open = true;
  };

  Arm* add_arm(std::string label, Condition condition, bool ready = true);
  void compare(Cause cause, Arm* varied, Arm* control);
  void plan_orders();

  void start_replays();
  std::vector<Arm*> arms_to_sample();
  void look(Pair& pair) const;
  void end_round(bool in_time);
  bool settled() const;

  Trials& trials_;
  Random random_;
  std::deque<Arm> arms_;
  std::vector<Pair> pairs_;
  std::vector<Untried> untried_;
  Arm* suite_ = nullptr;
  Arm* alone_ = nullptr;
  Arm* usual_ = nullptr;  ///< what the surroundings are compared with: alone if possible, since that is quick
  Arm* shuffled_ = nullptr;
  Arm* failing_order_ = nullptr;
  Arm* own_order_ = nullptr;
  Arm* failing_seed_ = nullptr;
  Arm* passing_seed_ = nullptr;
};

struct Narrowed {
  Culprits culprits{};
  Sample sample{};  ///< of the culprits and the test, and nothing else
};

/// The fewest tests that, by running first, give the target another outcome than it has alone. None if the
/// search led to tests that a second exact test does not confirm.
std::optional<Narrowed> narrow(Trials& trials, const Experiment& experiment);

}  // namespace holdfast::checks::flake::why
