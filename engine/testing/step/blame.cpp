// Whether a failure is the change's doing, or the base's.
#include <algorithm>
#include <utility>

#include "engine/stats/rates.hpp"
#include "engine/testing/step/assess.hpp"

namespace holdfast::checks::step {
namespace {

using enum Setting;

/// With this lead, in standard errors, more runs might yet show that the change fails more often.
constexpr double suspicious_lead = 1.1;
/// Passes on the base that clear it. A test that fails half the time on both sides then gets the change
/// blamed once in 4,000 runs.
constexpr int passes_that_clear = 8;

struct Blamer : TestRuns {
  Assessment& found;

  void compare_on(Side side, Setting setting) {
    if (seen.base_problem.empty()) found.needs.push_back({Purpose::compare, side, setting});
  }

  void find_ground() {
    const bool is_flaky = found.manner == Manner::flaky;
    if (test.edit == Edit::added) {
      found.ground = BlameReason::added;
    } else if (test.edit == Edit::edited && is_flaky && found.setting <= alone) {
      found.ground = BlameReason::edited;
    } else if (is_flaky && crashed()) {
      found.ground = BlameReason::crashed;
    } else if (is_flaky && history_excuses()) {
      found.ground = BlameReason::in_history;
      // A flake that has been quiet since is rare, or was fixed. If it is frequent now, the base must say.
      if (const Setting setting = quickest();
          test.has_passed_since && head(setting).tries() < affordable(head(setting), runs_for_a_rate))
        found.needs.push_back({Purpose::repeat, Side::head, setting});
    } else if (seen.base_problem.empty() || test.runs(Side::base) > 0) {
      ask_base();
    }
  }

  void ask_base() {
    const Setting wanted = found.setting;
    // A runner may refuse to select a test that it lacks. Its whole suite shows whether it does.
    // So does a test that has moved, which is known there by its own name.
    const bool has_moved = test.edit == Edit::moved;
    const bool cannot_select = base(wanted).is_barren() && (base(wanted).absent == 0 || has_moved);
    const Setting setting = found.base_setting = cannot_select ? suite : wanted;
    if (test.total(Side::base, &Attempts::absent) > 0 && test.runs(Side::base) == 0 && !has_moved &&
        !test.comes_and_goes) {
      found.ground = BlameReason::absent_on_base;
    } else if (base(setting).is_barren() ||
               (cannot_select && !fails_in_suite(test) && base(suite).runs() > 0)) {
      return;
    } else if (found.manner == Manner::flaky) {
      compare_rates(head(wanted), base(setting));
    } else {
      compare_steady_failure(head(wanted), base(setting));
    }
  }

  /// Messages that hold something random never repeat, so there is no telling them apart.
  bool base_fails_like(const std::string& signature) const {
    bool is_known = found.manner == Manner::flaky && std::ranges::count(test.flakes_of_kin, signature) > 0;
    for (std::size_t setting = 0; setting < setting_count; ++setting) {
      const Attempts& attempts = base(static_cast<Setting>(setting));
      // A test that never passes in other company fails there for a reason of its own.
      if (static_cast<Setting>(setting) != found.base_setting && attempts.always_fails()) continue;
      const auto signatures = std::ssize(attempts.failures);
      is_known |= attempts.failures.contains(signature) ||
                  (signature == testreports::unknown_attempt && signatures > 0) ||
                  (signatures >= 3 && signatures == attempts.failed);
    }
    return is_known;
  }

  bool base_fails_alike(const Attempts& ours) const {
    const Attempts& first = fails_in_suite(test) ? head(suite) : ours;
    return base_fails_like(std::ranges::min_element(first.failures, {}, [](const auto& each) {
                             return each.second.runs.first;
                           })->first);
  }

  void compare_steady_failure(const Attempts& ours, const Attempts& theirs) {
    if (theirs.failed == 0) {
      if (theirs.passed > 0) found.ground = BlameReason::passes_on_base;
      if (theirs.passed < affordable(theirs, passes_that_clear)) compare_on(Side::base, found.base_setting);
    } else if (theirs.passed == 0) {
      found.ground =
          base_fails_alike(ours) ? BlameReason::fails_on_base : BlameReason::fails_otherwise_on_base;
      if (theirs.failed < affordable(theirs, passes_that_clear)) compare_on(Side::base, found.base_setting);
      if (found.manner == Manner::always && base(suite).tries() == 0) compare_on(Side::base, suite);
    } else if (stats::more_failures_p_value({ours.failed - 1, ours.runs() - 1},
                                            {theirs.failed, theirs.runs()}) < clearly) {
      found.ground = BlameReason::flakier;
    } else if (theirs.runs() < ours.runs() || spec.retries == 0) {
      compare_on(Side::base, found.base_setting);
    } else {
      compare_on(Side::head, found.setting);
    }
  }

  void compare_rates(const Attempts& ours, const Attempts& theirs) {
    // The first failure is why the test is looked at, so it is no sample of a rate.
    const int prompting = found.setting == suite || !fails_in_suite(test) ? 1 : 0;
    const int runs = ours.runs() - prompting;
    std::vector<std::pair<stats::Failures, stats::Failures>> rates{
        {{ours.failed - prompting, runs}, {theirs.failed, theirs.runs()}}};
    for (const auto& [signature, failure] : ours.failures) {
      // The last entry may stand for many signatures.
      if (!base_fails_like(signature) && std::cmp_less(ours.failures.size(), 8))
        rates.push_back({{std::max(failure.runs.count - prompting, 0), runs}, {0, theirs.runs()}});
    }
    const auto is_shown = [](const auto& rate) {
      return stats::more_failures_p_value(rate.first, rate.second) < clearly;
    };
    const auto is_suspect = [](const auto& rate) {
      return stats::lead_in_failures(rate.first, rate.second) > suspicious_lead;
    };
    if (std::ranges::any_of(rates, is_shown)) {
      found.ground = BlameReason::flakier;
      return;
    }
    if (base_fails_alike(ours)) {
      found.ground = BlameReason::fails_on_base;
      // More runs of the whole suite would cost what the step is there to save.
      const int enough = found.setting == suite && can_run(alone) ? 0 : affordable(ours, runs_for_a_rate);
      if (std::ranges::none_of(rates, is_suspect) && std::min(runs, theirs.runs()) >= enough) return;
    }
    const bool failed_again = ours.failed > prompting;
    if (found.setting == suite && can_run(alone) && found.ground != BlameReason::fails_on_base &&
        !base(alone).is_barren() && base(alone).spent <= theirs.spent && base(alone).tries() < most_runs)
      return compare_on(Side::base, alone);
    // Until it fails again here, the base is the likelier side to settle it.
    const bool is_turn_of_base =
        theirs.tries() < most_runs &&
        theirs.runs() <= (failed_again || found.ground == BlameReason::fails_on_base ? runs : 3 * runs);
    if (is_turn_of_base) return compare_on(Side::base, found.base_setting);
    if (theirs.tries() < most_runs) compare_on(Side::head, found.setting);
  }
};

}  // namespace

void place_blame(const TestRuns& runs, Assessment& found) {
  Blamer{runs, found}.find_ground();
  if (found.awaits_suite && found.ground == BlameReason::fails_on_base) found.ground = BlameReason::not_shown;
}

}  // namespace holdfast::checks::step
