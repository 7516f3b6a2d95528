#pragma once

#include <array>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "engine/base/random.hpp"
#include "engine/testing/why/trials.hpp"

namespace holdfast::checks::flake::why {

/// One condition, and what happened under it.
struct Arm {
  Condition condition{};
  Count count{};
  int tries = 0;  ///< also counts runs in which the test had no result
  Seconds spent{};
  bool ready = true;  ///< false while it waits for a run to replay
  std::optional<Sample> failure{};
  std::optional<Sample> pass{};

  void add(Sample sample);
};

struct Variation {
  Cause cause = Cause::order;
  std::string label{};
  Condition condition{};
};

/// `usual` with one thing about its surroundings changed, in each way that the machine and the check allow.
std::vector<Variation> surroundings(const Condition& usual, const Spec& spec,
                                    const MachineVariables& variables);

/// Samples the conditions in rounds of random order, and follows up any that looks different, until a cause
/// is supported or none is left to hope for.
class Experiment {
 public:
  Experiment(Trials& trials, const Spec& spec, const MachineVariables& variables, std::uint64_t seed);
  /// Looks for an order of the suite in which the test ends otherwise than it does alone. Order is the
  /// commonest cause, and one such run is enough to start narrowing it down.
  void look_for_order();
  /// Whether the test has ended one way whenever it ran alone, and the other way in some order of the suite.
  bool has_telling_order() const;
  /// Says whether it ended before the budget did. It may be asked to end at a telling order, and then to go
  /// on.
  bool conduct(bool until_telling_order = false);

  std::vector<Contrast> contrasts() const;
  double threshold() const;
  bool ever_passed() const;
  const std::vector<Untried>& untried() const { return untried_; }
  /// Null if the test cannot be run alone.
  Arm* alone() const { return alone_; }
  /// The arms that run the whole suite in some order. All but the first may be null.
  std::array<const Arm*, 3> orders() const { return {suite_, failing_order_, shuffled_}; }
  /// The arm to reproduce the failure from: `contrast`'s worse side or, with none, the plainest that failed.
  const Arm* failing_arm(const Contrast* contrast) const;

 private:
  struct Pair {
    Cause cause = Cause::order;
    Arm* varied = nullptr;
    Arm* control = nullptr;
    std::size_t checkpoint = 0;  ///< the next one
    bool open = true;
    std::optional<Contrast> supported{};

    Contrast so_far() const { return supported.value_or(Contrast{cause, varied->count, control->count}); }
    bool looks_different() const;
  };

  Arm* add_arm(std::string label, Condition condition, bool ready = true);
  void compare(Cause cause, Arm* varied, Arm* control) { pairs_.push_back({cause, varied, control}); }
  void plan_orders();

  /// Whether the test has ended there otherwise than it does alone.
  bool differs(const Arm* arm) const { return arm != nullptr && (alone_->pass ? arm->failure : arm->pass); }
  void start_replays();
  std::vector<Arm*> follow_up() const;
  std::vector<Arm*> whole_round();
  void look(Pair& pair) const;
  bool settled() const;

  Trials& trials_;
  Random random_;
  std::deque<Arm> arms_;
  std::vector<Pair> pairs_;  ///< in the order of their causes
  std::vector<Untried> untried_;
  Arm* suite_ = nullptr;
  Arm* alone_ = nullptr;
  Arm* usual_ = nullptr;  ///< what the surroundings are compared with: alone if possible, since that is quick
  Arm* twice_ = nullptr;
  Arm* shuffled_ = nullptr;
  Arm* failing_order_ = nullptr;
  Arm* own_order_ = nullptr;
  Arm* failing_seed_ = nullptr;
  Arm* passing_seed_ = nullptr;
};

struct Narrowed {
  Culprits culprits{};
  Sample sample{};      ///< of the culprits and the test, and nothing else
  Contrast contrast{};  ///< of that against the test alone
};

/// The fewest tests that, by running first, give the target another outcome than it has alone. None if the
/// search led to tests that new runs do not confirm. It stops at `share` of the budget.
std::optional<Narrowed> narrow(Trials& trials, const Experiment& experiment, double share);

}  // namespace holdfast::checks::flake::why
