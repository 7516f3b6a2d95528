#include "engine/checks/step/assess.hpp"

#include <algorithm>

#include "engine/stats/rates.hpp"

namespace holdfast::checks::step {
namespace {

using enum Setting;
using Purpose = Need::Purpose;

/// Below this p-value the change fails more often than the base. It is looked at after every run, which is
/// why it is so small.
constexpr double clearly = 0.001;
/// Below this one, more runs might yet show that.
constexpr double suspiciously = 0.2;
/// Passes on the base that clear it. A test that fails half the time on both sides then gets the change
/// blamed once in 4,000 runs.
constexpr int passes_that_clear = 8;
/// Runs on each side before a flake is called known, and alone before the whole suite is run again.
constexpr int runs_for_a_rate = 20;
/// Enough to see a 1% flake 98 times in 100.
constexpr int most_runs = 400;

bool share_a_signature(const Attempts& one, const Attempts& other) {
  return std::ranges::any_of(one.failures,
                             [&](const auto& failure) { return other.failures.contains(failure.first); });
}

class Assessor {
 public:
  Assessor(const Spec& spec, const Observations& seen, const Followed& test)
      : spec_(spec), seen_(seen), test_(test), tries_(spec.retries + 1) {}

  Assessment conclude() {
    if (test_.total(Side::head, &Attempts::failed) > 0) {
      found_.excuse = flake::excuse_for(
          spec_.suite.quarantine, test_.name.id,
          {test_.total(Side::head, &Attempts::passed), test_.total(Side::head, &Attempts::failed), crashed(),
           fails_in_suite(test_) ? 1 : 0},
          seen_.head.today);
      fails_in_suite(test_) ? classify_failure_in_suite() : classify_failure_in_repeats();
      if (found_.excuse.holds()) {
        found_.need.reset();
        if (found_.excuse.is_unproven) want(Purpose::retry, Side::head, quickest());
        return found_;
      }
      place_blame();
      if (awaits_suite_ && found_.ground == Ground::fails_on_base) found_.ground = Ground::not_shown;
    }
    if (is_repeated(test_.edit) && verdict_on(test_, found_) != report::Verdict::broken) repeat();
    return found_;
  }

 private:
  const Attempts& head(Setting setting) const { return test_.at(Side::head, setting); }
  const Attempts& base(Setting setting) const { return test_.at(Side::base, setting); }
  bool crashed() const { return head(suite).crashed || head(alone).crashed; }

  /// Keeps the most urgent need.
  void want(Purpose purpose, Side side, Setting setting) {
    if (test_.at(side, setting).tries() >= std::max({most_runs, tries_, spec_.suite.new_test_runs})) return;
    // Such a test has another name in each run.
    if (const Attempts& so_far = test_.at(side, setting);
        setting == suite && so_far.lost >= 3 && so_far.runs() <= 1)
      return;
    if (!found_.need || purpose < found_.need->purpose) found_.need = {purpose, side, setting};
  }

  /// Up to `most` runs like these, if they fit in a tenth of the budget.
  int affordable(const Attempts& attempts, int most) const {
    if (attempts.spent <= Seconds(0)) return most;
    const double fitting = spec_.budget() / 10 / (attempts.spent / attempts.tries());
    return static_cast<int>(std::clamp(fitting, 1.0, static_cast<double>(most)));
  }

  bool can_run(Setting setting) const {
    if (setting == suite) return true;
    const bool offered =
        setting == alone ||
        (setting == twice ? seen_.can_repeat
                          : has_edited_company() && (setting != shuffled || seen_.can_shuffle));
    return seen_.can_select && offered && !head(setting).is_barren() && !head(alone).is_barren();
  }

  /// A test that needs the ones before it fails alone for a reason of its own, which says nothing about the
  /// suite.
  Setting quickest() const {
    const bool needs_others = head(alone).always_fails() &&
                              (!share_a_signature(head(alone), head(suite)) || head(suite).passed > 0 ||
                               (base(alone).always_fails() && base(suite).passed > 0));
    return can_run(alone) && !needs_others ? alone : suite;
  }

  bool has_edited_company() const {
    return std::ranges::any_of(
        seen_.followed, [&](const Followed& other) { return &other != &test_ && is_repeated(other.edit); });
  }

  /// A second failure in the suite, or a third anywhere, may be the change's doing, and so goes to the base.
  bool history_excuses() const {
    const auto is_known = [](const Followed& test) { return test.last_flaked.has_value(); };
    return is_known(test_) && !is_repeated(test_.edit) && head(suite).failed == 1 &&
           test_.total(Side::head, &Attempts::failed) <= 2 &&
           (head(alone).failed == 0 || share_a_signature(head(alone), head(suite))) &&
           std::ranges::count_if(seen_.followed, is_known) <= seen_.most_excused;
  }

  void found(Manner manner, Setting setting) {
    found_.manner = manner;
    found_.setting = setting;
  }

  void classify_failure_in_suite() {
    if (head(suite).passed > 0 || test_.comes_and_goes)
      return found(Manner::flaky, head(alone).failed > 0 ? quickest() : suite);
    if (head(alone).passed == 0) {
      const Setting setting = quickest();
      found(Manner::always, head(setting).failed > 0 ? setting : suite);
      if (head(suite).failed + (setting == alone ? head(alone).failed : 0) < tries_)
        want(Purpose::retry, Side::head, setting);
      return;
    }
    classify_pass_alone();
  }

  /// A pass alone shows nothing yet: another test may break this one every time. That is ruled out by a pass
  /// in the suite or, at less cost, by the same failure alone.
  void classify_pass_alone() {
    const bool fails_by_chance = share_a_signature(head(alone), head(suite));
    found(Manner::flaky, fails_by_chance ? alone : suite);
    if (can_run(with_edited) && head(with_edited).passed == 0) {
      if (head(with_edited).failed > 0) found(Manner::ordered, with_edited);
      if (head(with_edited).failed < std::max(spec_.retries, 1))
        want(Purpose::retry, Side::head, with_edited);
      return;
    }
    if (history_excuses()) {
      if (is_quick(spec_, seen_)) want(Purpose::retry, Side::head, suite);
      return;
    }
    if (fails_by_chance) return is_quick(spec_, seen_) ? wait_for_a_pass_in_suite() : void();
    if (head(suite).failed > 1) found(Manner::ordered, suite);
    const int runs_alone = seen_.base_problem.empty()
                               ? affordable(head(alone), runs_for_a_rate)
                               : std::min(spec_.retries, affordable(head(alone), runs_for_a_rate));
    if (head(alone).tries() < runs_alone) {
      want(Purpose::retry, Side::head, alone);
    } else if (head(suite).failed < tries_) {
      want(Purpose::retry, Side::head, suite);
    }
  }

  /// A test that fails by chance may still have been broken for good by another. Chance gives it some
  /// failures in a row too, so those must stand out from its rate alone.
  void wait_for_a_pass_in_suite() {
    const int in_a_row = head(suite).failed - 1;
    if (stats::more_failures_p_value(in_a_row, in_a_row, head(alone).failed, head(alone).runs()) < clearly)
      return found(Manner::ordered, suite);
    awaits_suite_ = in_a_row > 0;
    want(Purpose::retry, Side::head, head(alone).tries() < 4 * in_a_row ? alone : suite);
  }

  void classify_failure_in_repeats() {
    for (const Setting setting : {alone, twice, shuffled, with_edited}) {
      if (head(setting).failed == 0) continue;
      const bool is_steady = head(setting).always_fails();
      found(is_steady && head(setting).failed > 1 ? Manner::ordered : Manner::flaky, setting);
      if (is_steady && head(setting).failed < std::max(tries_, 2)) want(Purpose::retry, Side::head, setting);
      // Whether it also fails by plain chance decides who is to blame.
      const bool may_be_chance = setting != alone && !is_steady && test_.edit != Edit::added;
      if (may_be_chance && head(alone).tries() < spec_.suite.new_test_runs)
        want(Purpose::repeat, Side::head, alone);
      return;
    }
  }

  void repeat() {
    if (test_.runs(Side::head) > spec_.suite.new_test_runs) return;
    Setting least_tried = can_run(alone) ? alone : suite;
    for (const Setting setting : {twice, shuffled}) {
      if (can_run(setting) && head(setting).tries() < head(least_tried).tries()) least_tried = setting;
    }
    want(Purpose::repeat, Side::head, least_tried);
  }

  void place_blame() {
    const bool is_flaky = found_.manner == Manner::flaky;
    if (test_.edit == Edit::added) {
      found_.ground = Ground::added;
    } else if (test_.edit == Edit::edited && is_flaky && found_.setting <= alone) {
      found_.ground = Ground::edited;
    } else if (is_flaky && crashed()) {
      found_.ground = Ground::crashed;
    } else if (is_flaky && history_excuses()) {
      found_.ground = Ground::in_history;
      // A flake that has been quiet since is rare, or was fixed. If it is frequent now, the base must say.
      if (const Setting setting = quickest();
          test_.has_passed_since && head(setting).tries() < affordable(head(setting), runs_for_a_rate))
        want(Purpose::repeat, Side::head, setting);
    } else if (seen_.base_problem.empty() || test_.runs(Side::base) > 0) {
      ask_base();
      if (!seen_.base_problem.empty() && found_.need && found_.need->purpose == Purpose::compare)
        found_.need.reset();
    }
  }

  void ask_base() {
    const Setting wanted = found_.setting;
    // A runner may refuse to select a test that it lacks. Its whole suite shows whether it does.
    // So does a test that has moved, which is known there by its own name.
    const bool has_moved = test_.edit == Edit::moved;
    const bool cannot_select = base(wanted).is_barren() && (base(wanted).absent == 0 || has_moved);
    const Setting setting = found_.base_setting = cannot_select ? suite : wanted;
    if (test_.total(Side::base, &Attempts::absent) > 0 && test_.runs(Side::base) == 0 && !has_moved &&
        !test_.comes_and_goes) {
      found_.ground = Ground::absent_on_base;
    } else if (base(setting).is_barren() ||
               (cannot_select && !fails_in_suite(test_) && base(suite).runs() > 0)) {
      return;
    } else if (found_.manner == Manner::flaky) {
      compare_rates(head(wanted), base(setting));
    } else {
      compare_steady_failure(head(wanted), base(setting));
    }
  }

  /// Messages that hold something random never repeat, so there is no telling them apart.
  bool base_fails_like(const std::string& signature) const {
    bool is_known = false;
    for (std::size_t setting = 0; setting < setting_count; ++setting) {
      const Attempts& attempts = base(static_cast<Setting>(setting));
      // A test that never passes in other company fails there for a reason of its own.
      if (static_cast<Setting>(setting) != found_.base_setting && attempts.always_fails()) continue;
      const auto signatures = std::ssize(attempts.failures);
      is_known |= attempts.failures.contains(signature) || (signatures >= 3 && signatures == attempts.failed);
    }
    return is_known;
  }

  bool base_fails_alike(const Attempts& ours) const {
    const Attempts& first = fails_in_suite(test_) ? head(suite) : ours;
    return base_fails_like(std::ranges::min_element(first.failures, {}, [](const auto& each) {
                             return each.second.runs.first;
                           })->first);
  }

  void compare_steady_failure(const Attempts& ours, const Attempts& theirs) {
    const auto again_on_base = [&](Setting setting) { want(Purpose::compare, Side::base, setting); };
    if (theirs.failed == 0) {
      if (theirs.passed > 0) found_.ground = Ground::passes_on_base;
      if (theirs.passed < affordable(theirs, passes_that_clear)) again_on_base(found_.base_setting);
    } else if (theirs.passed == 0) {
      found_.ground = base_fails_alike(ours) ? Ground::fails_on_base : Ground::fails_otherwise_on_base;
      if (theirs.failed < affordable(theirs, passes_that_clear)) again_on_base(found_.base_setting);
      if (found_.manner == Manner::always && base(suite).tries() == 0) again_on_base(suite);
    } else if (stats::more_failures_p_value(ours.failed, ours.runs(), theirs.failed, theirs.runs()) <
               clearly) {
      found_.ground = Ground::flakier;
    } else if (theirs.runs() < ours.runs() || spec_.retries == 0) {
      again_on_base(found_.base_setting);
    } else {
      want(Purpose::compare, Side::head, found_.setting);
    }
  }

  void compare_rates(const Attempts& ours, const Attempts& theirs) {
    // The first failure is why the test is looked at, so it is no sample of a rate.
    const int prompting = found_.setting == suite || !fails_in_suite(test_) ? 1 : 0;
    const int runs = ours.runs() - prompting;
    double p = stats::more_failures_p_value(ours.failed - prompting, runs, theirs.failed, theirs.runs());
    for (const auto& [signature, failure] : ours.failures) {
      // The last entry may stand for many signatures.
      if (!base_fails_like(signature) && std::cmp_less(ours.failures.size(), 8))
        p = std::min(p, stats::more_failures_p_value(std::max(failure.runs.count - prompting, 0), runs, 0,
                                                     theirs.runs()));
    }
    if (p < clearly) {
      found_.ground = Ground::flakier;
      return;
    }
    if (base_fails_alike(ours)) {
      found_.ground = Ground::fails_on_base;
      // More runs of the whole suite would cost what the step is there to save.
      const int enough = found_.setting == suite && can_run(alone) ? 0 : affordable(ours, runs_for_a_rate);
      if (p >= suspiciously && std::min(runs, theirs.runs()) >= enough) return;
    }
    const bool failed_again = ours.failed > prompting;
    if (found_.setting == suite && can_run(alone) && found_.ground != Ground::fails_on_base &&
        !base(alone).is_barren() && base(alone).spent <= theirs.spent && base(alone).tries() < most_runs)
      return want(Purpose::compare, Side::base, alone);
    // Until it fails again here, the base is the likelier side to settle it.
    const bool is_turn_of_base =
        theirs.tries() < most_runs &&
        theirs.runs() <= (failed_again || found_.ground == Ground::fails_on_base ? runs : 3 * runs);
    if (is_turn_of_base) return want(Purpose::compare, Side::base, found_.base_setting);
    if (theirs.tries() < most_runs) want(Purpose::compare, Side::head, found_.setting);
  }

  const Spec& spec_;
  const Observations& seen_;
  const Followed& test_;
  int tries_;
  bool awaits_suite_ = false;
  Assessment found_;
};

}  // namespace

report::Blame blame_of(Ground ground) {
  return ground >= Ground::added           ? report::Blame::change
         : ground >= Ground::fails_on_base ? report::Blame::base
                                           : report::Blame::unknown;
}

Assessment assess(const Spec& spec, const Observations& seen, const Followed& test) {
  return Assessor(spec, seen, test).conclude();
}

report::Verdict verdict_on(const Followed& test, const Assessment& assessment) {
  using enum report::Verdict;
  if (assessment.manner == Manner::passes) return held;
  if (assessment.excuse.holds()) return assessment.excuse.is_unproven ? inconclusive : held;
  const bool stops_the_suite = assessment.manner != Manner::flaky && fails_in_suite(test);
  const report::Blame blame = blame_of(assessment.ground);
  if (stops_the_suite || blame == report::Blame::change || assessment.ground == Ground::crashed)
    return broken;
  return blame == report::Blame::base ? held : inconclusive;
}

}  // namespace holdfast::checks::step
