#include <algorithm>
#include <cmath>
#include <span>

#include "engine/base/text.hpp"
#include "engine/testing/why/experiment.hpp"

namespace holdfast::checks::flake::why {
namespace {

constexpr std::size_t most_culprits = 5;
/// Six runs against six can pass this. With the experiment's own error rate, it makes 2%.
constexpr double confirming_p_value = 0.002;

class Search {
 public:
  /// `known` showed the outcome that is looked for, as its condition does with this `chance`.
  Search(Trials& trials, Sample known, double chance, double share)
      : trials_(trials),
        share_(share),
        known_(std::move(known)),
        tries_(chance > 0.9
                   ? 1
                   : std::min(8, static_cast<int>(std::ceil(std::log(0.03) / std::log(1 - chance))))) {}

  /// Finds one culprit after another, each the earliest that is needed.
  bool find_culprits() {
    // Some runners take tests in the order in which they are selected. The rest replay a shuffle on any
    // subset, but their reports need not show the order, so every other test is a suspect.
    std::vector<TestName> all = known_.before;
    if (!shows(all)) {
      shuffled_ = known_.condition.shuffled == true;
      all.insert(all.begin(), known_.after.begin(), known_.after.end());
      if (!shows(all)) return false;
    }
    std::span<const TestName> suspects = all;
    while (!suspects.empty() && culprits_.size() < most_culprits) {
      // Dropping tests from the front never lets a test that cleans up come between a culprit and the target.
      std::size_t enough = suspects.size(), too_few = 0;
      while (enough - too_few > 1) {
        const std::size_t middle = (enough + too_few) / 2;
        (shows(suspects.last(middle)) ? enough : too_few) = middle;
      }
      culprits_.push_back(suspects[suspects.size() - enough]);
      if (shows({})) return true;
      suspects = suspects.last(enough - 1);
    }
    return false;
  }

  std::optional<Narrowed> confirm(Arm& alone) {
    constexpr int runs = 6;
    const bool pollute = known_.failed == true;
    Arm together{.condition = condition_with({}),
                 .count = {.label = "after " + join(ids_of(culprits_), " and ")}};
    const auto next = [&]() -> Arm* {
      const bool is_hopeless = tries_ == 1 && (together.failure && together.pass);
      const bool is_shown =
          Contrast{Cause::order, together.count, alone.count}.p_value() <= confirming_p_value;
      if (is_hopeless || is_shown || !trials_.within(1)) return nullptr;
      if (together.tries < runs * (2 * tries_ - 1) && together.tries <= alone.tries) return &together;
      return alone.tries < runs * (2 * tries_ - 1) ? &alone : nullptr;
    };
    while (Arm* arm = next()) arm->add(trials_.sample(arm->condition));
    const Contrast contrast{Cause::order, together.count, alone.count, true};
    auto& example = pollute ? together.failure : together.pass;
    if (!example || contrast.p_value() > confirming_p_value ||
        pollute != (together.count.rate() > alone.count.rate()))
      return std::nullopt;
    return Narrowed{{.ids = ids_of(culprits_), .pollute = pollute}, std::move(*example), contrast};
  }

 private:
  Condition condition_with(std::span<const TestName> suspects) const {
    Condition condition{.only = culprits_, .shuffled = shuffled_, .seed = known_.condition.seed};
    condition.only.insert(condition.only.end(), suspects.begin(), suspects.end());
    condition.only.push_back(*trials_.target());
    return condition;
  }

  bool shows(std::span<const TestName> suspects) {
    for (int made = 0; made < tries_ && trials_.within(share_); ++made) {
      if (trials_.sample(condition_with(suspects)).failed == known_.failed) return true;
    }
    return false;
  }

  Trials& trials_;
  double share_;
  Sample known_;
  int tries_;
  bool shuffled_ = false;
  std::vector<TestName> culprits_;
};

}  // namespace

std::optional<Narrowed> narrow(Trials& trials, const Experiment& experiment, double share) {
  Arm* alone = experiment.alone();
  if (alone == nullptr) return std::nullopt;
  const bool look_for_failure = alone->count.rate() < 0.5;
  // One order that showed it is taken to show it every time, unless its replays say otherwise.
  const auto chance = [&](const Arm* arm) {
    if (arm == nullptr || !(look_for_failure ? arm->failure : arm->pass)) return 0.0;
    if (arm->count.runs < 8) return 1.0;
    return std::max(look_for_failure ? arm->count.rate() : 1 - arm->count.rate(), 0.1);
  };
  const auto orders = experiment.orders();
  const Arm* best = *std::ranges::max_element(orders, {}, chance);
  const auto& known = look_for_failure ? best->failure : best->pass;
  if (!known) return std::nullopt;

  const int runs_before = trials.runs();
  Search search(trials, *known, chance(best), share);
  auto narrowed = search.find_culprits() ? search.confirm(*alone) : std::nullopt;
  if (narrowed) narrowed->culprits.runs = trials.runs() - runs_before;
  return narrowed;
}

}  // namespace holdfast::checks::flake::why
