#include <algorithm>
#include <cmath>
#include <span>

#include "engine/checks/flake/why/experiment.hpp"

namespace holdfast::checks::flake::why {
namespace {

constexpr std::size_t most_culprits = 5;
constexpr double narrowing_share = 0.95;

class Search {
 public:
  /// `known` showed the outcome that is looked for, as its condition does with this `chance`.
  Search(Trials& trials, const Sample& known, double chance)
      : trials_(trials),
        known_(known),
        tries_(chance > 0.9
                   ? 1
                   : std::min(8, static_cast<int>(std::ceil(std::log(0.03) / std::log(1 - chance))))) {}

  /// Finds one culprit after another, each the earliest that is needed.
  bool find_culprits() {
    // Some runners take tests in the order in which they are selected. The rest replay a shuffle on any
    // subset, but their reports need not show the order, so every other test is a suspect.
    std::vector<TestName> all = known_.before;
    if (!shows(all)) {
      shuffled_ = known_.condition.shuffled;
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

  std::optional<Narrowed> confirm(const Count& alone) {
    Contrast contrast{.control = alone};
    std::optional<Sample> example;
    const auto wanted = [&](int made) {
      return made < 6 * tries_ && contrast.p_value() > 0.001 && trials_.within(1);
    };
    trials_.sample_while(condition_with({}), wanted, [&](Sample sample) {
      contrast.varied.runs += sample.failed ? 1 : 0;
      contrast.varied.failed += sample.failed == true ? 1 : 0;
      if (sample.failed == known_.failed) example = std::move(sample);
    });
    const bool pollute = known_.failed == true;
    if (!example || contrast.p_value() > 0.01 || pollute != (contrast.varied.rate() > alone.rate()))
      return std::nullopt;
    Narrowed narrowed{.culprits = {.pollute = pollute}, .sample = std::move(*example)};
    for (const auto& test : culprits_) narrowed.culprits.ids.push_back(test.id);
    return narrowed;
  }

 private:
  Condition condition_with(std::span<const TestName> suspects) const {
    Condition condition{.only = culprits_, .shuffled = shuffled_, .seed = known_.condition.seed};
    condition.only.insert(condition.only.end(), suspects.begin(), suspects.end());
    condition.only.push_back(*trials_.target());
    return condition;
  }

  bool shows(std::span<const TestName> suspects) {
    bool shown = false;
    trials_.sample_while(
        condition_with(suspects),
        [&](int made) { return !shown && made < tries_ && trials_.within(narrowing_share); },
        [&](const Sample& sample) { shown = sample.failed == known_.failed; });
    return shown;
  }

  Trials& trials_;
  const Sample& known_;
  int tries_;
  bool shuffled_ = false;
  std::vector<TestName> culprits_;
};

}  // namespace

std::optional<Narrowed> narrow(Trials& trials, const Experiment& experiment) {
  if (experiment.alone() == nullptr) return std::nullopt;
  const Count& alone = experiment.alone()->count;
  const bool look_for_failure = alone.rate() < 0.5;
  const auto chance = [&](const Arm* arm) {
    return arm->count.runs == 0 ? 0 : look_for_failure ? arm->count.rate() : 1 - arm->count.rate();
  };
  const auto orders = experiment.orders();
  const Arm* best = *std::max_element(orders.begin(), orders.end(),
                                      [&](const Arm* a, const Arm* b) { return chance(a) < chance(b); });
  const auto& known = look_for_failure ? best->failure : best->pass;
  if (!known) return std::nullopt;

  const int runs_before = trials.runs();
  Search search(trials, *known, chance(best));
  auto narrowed = search.find_culprits() ? search.confirm(alone) : std::nullopt;
  if (narrowed) narrowed->culprits.runs = trials.runs() - runs_before;
  return narrowed;
}

}  // namespace holdfast::checks::flake::why
