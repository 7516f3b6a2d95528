// Whether a test fails always, in some company, or by chance.
#include <algorithm>

#include "engine/stats/rates.hpp"
#include "engine/testing/step/assess.hpp"

namespace holdfast::checks::step {
namespace {

using enum Setting;

struct Classifier : TestRuns {
  Assessment& assessment;

  int tries() const { return spec.retries + 1; }
  void want(Purpose purpose, Setting setting) { assessment.needs.push_back({purpose, Side::head, setting}); }
  void found(Manner manner, Setting setting) {
    assessment.manner = manner;
    assessment.setting = setting;
  }

  void classify_failure_in_suite() {
    if (head(suite).passed > 0 || test.comes_and_goes)
      return found(Manner::flaky, head(alone).failed > 0 ? quickest() : suite);
    if (head(alone).passed > 0) return classify_pass_alone();
    const Setting setting = quickest();
    found(Manner::always, head(setting).failed > 0 ? setting : suite);
    if (head(suite).failed + (setting == alone ? head(alone).failed : 0) < tries())
      want(Purpose::retry, setting);
  }

  /// A pass alone shows nothing yet: another test may break this one every time. That is ruled out by a pass
  /// in the suite or, at less cost, by the same failure alone.
  void classify_pass_alone() {
    const bool fails_by_chance = fails_alone_as_in_suite();
    found(Manner::flaky, fails_by_chance ? alone : suite);
    if (can_run(with_edited) && head(with_edited).passed == 0) {
      if (head(with_edited).failed > 0) found(Manner::ordered, with_edited);
      if (head(with_edited).failed < std::max(spec.retries, 1)) want(Purpose::retry, with_edited);
      return;
    }
    if (history_excuses()) {
      if (is_quick(spec, seen)) want(Purpose::retry, suite);
      return;
    }
    if (fails_by_chance) return is_quick(spec, seen) ? wait_for_a_pass_in_suite() : void();
    if (head(suite).failed > 1) found(Manner::ordered, suite);
    const int runs_alone = seen.base_problem.empty()
                               ? affordable(head(alone), runs_for_a_rate)
                               : std::min(spec.retries, affordable(head(alone), runs_for_a_rate));
    if (head(alone).tries() < runs_alone) {
      want(Purpose::retry, alone);
    } else if (head(suite).failed < tries()) {
      want(Purpose::retry, suite);
    }
  }

  /// A test that fails by chance may still have been broken for good by another. Chance gives it some
  /// failures in a row too, so those must stand out from its rate alone.
  void wait_for_a_pass_in_suite() {
    const int in_a_row = head(suite).failed - 1;
    if (stats::more_failures_p_value({in_a_row, in_a_row}, {head(alone).failed, head(alone).runs()}) <
        clearly)
      return found(Manner::ordered, suite);
    assessment.awaits_suite = in_a_row > 0;
    want(Purpose::retry, head(alone).tries() < 4 * in_a_row ? alone : suite);
  }

  void classify_failure_in_repeats() {
    for (const Setting setting : {alone, twice, shuffled, with_edited}) {
      if (head(setting).failed == 0) continue;
      const bool is_steady = head(setting).always_fails();
      found(is_steady && head(setting).failed > 1 ? Manner::ordered : Manner::flaky, setting);
      if (is_steady && head(setting).failed < std::max(tries(), 2)) want(Purpose::retry, setting);
      // Whether it also fails by plain chance decides who is to blame.
      const bool may_be_chance = setting != alone && !is_steady && test.edit != Edit::added;
      if (may_be_chance && head(alone).tries() < spec.suite.new_test_runs) want(Purpose::repeat, alone);
      return;
    }
  }
};

}  // namespace

void classify(const TestRuns& runs, Assessment& found) {
  Classifier classifier{runs, found};
  fails_in_suite(runs.test) ? classifier.classify_failure_in_suite()
                            : classifier.classify_failure_in_repeats();
}

}  // namespace holdfast::checks::step
