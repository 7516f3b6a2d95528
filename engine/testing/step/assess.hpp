#pragma once
// What one test's runs show so far, and which run would show more. Planning and judging both go by it.

#include <optional>
#include <vector>

#include "engine/testing/run/quarantine.hpp"
#include "engine/testing/step/observations.hpp"
#include "engine/testing/step/spec.hpp"

namespace holdfast::checks::step {

enum class Manner {
  passes,
  always,   ///< it has never passed
  ordered,  ///< it always fails in one setting, and passes in another
  flaky
};

/// Why a failure is put down to the change, to the base, or to neither.
enum class BlameReason {
  not_shown,  ///< the base has not settled it, or cannot be asked
  crashed,
  fails_otherwise_on_base,
  fails_on_base,
  in_history,
  added,
  edited,
  absent_on_base,
  passes_on_base,
  flakier
};

report::Blame blame_of(BlameReason ground);

/// Runs are made in this order, so that a slow base cannot use up the time for the rest.
enum class Purpose { retry, repeat, compare };

/// A run to make.
struct Need {
  Purpose purpose = Purpose::retry;
  Side side = Side::head;
  Setting setting = Setting::alone;

  bool operator==(const Need&) const = default;
};

struct Assessment {
  const Followed* followed = nullptr;
  report::Verdict verdict = report::Verdict::held;  ///< what the test does to its check
  Manner manner = Manner::passes;
  Setting setting = Setting::suite;  ///< in which it fails that way
  bool awaits_suite = false;         ///< it has yet to pass there, so another test may break it for good
  BlameReason ground = BlameReason::not_shown;
  Setting base_setting = Setting::suite;  ///< in which the base gave that ground
  flake::Excuse excuse{};
  std::vector<Need> needs{};  ///< the most urgent first; none once more runs would change nothing
};

/// Whether the suite is quick enough to be run again before a failure is excused.
inline bool is_quick(const Spec& spec, const Observations& seen) {
  return seen.suite_time <= spec.budget() / 5;
}
/// Whether the suite's own run has failed the test, as opposed to only a run that holdfast added.
inline bool fails_in_suite(const Followed& test) { return test.at(Side::head, Setting::suite).failed > 0; }

/// Below this p-value a test fails more often one way than another.
inline constexpr double clearly = 0.005;
/// Runs on each side before a flake is called known, and alone before the whole suite is run again.
inline constexpr int runs_for_a_rate = 20;
/// Enough to see a 1% flake 98 times in 100.
inline constexpr int most_runs = 400;

/// One test's runs so far, and the ways in which it can be run.
struct TestRuns {
  const Spec& spec;
  const Observations& seen;
  const Followed& test;

  const Attempts& head(Setting setting) const { return test.at(Side::head, setting); }
  const Attempts& base(Setting setting) const { return test.at(Side::base, setting); }
  bool crashed() const { return head(Setting::suite).crashed || head(Setting::alone).crashed; }
  /// Up to `most` runs like these, if they fit in a tenth of the budget.
  int affordable(const Attempts& attempts, int most) const;
  bool can_run(Setting setting) const;
  /// The cheapest setting that says something about the suite.
  Setting quickest() const;
  bool fails_alone_as_in_suite() const;
  bool history_excuses() const;
};

/// Fills in how a test that has failed behaves on the change.
void classify(const TestRuns& runs, Assessment& found);
/// Fills in the ground for a failure that has been classified.
void place_blame(const TestRuns& runs, Assessment& found);
/// What the test's runs show so far.
Assessment assess(const Spec& spec, const Observations& seen, const Followed& test);

struct Job {
  Side side = Side::head;
  Setting setting = Setting::suite;
  std::vector<std::size_t> tests{};  ///< places in Observations::followed
};

/// The run that is needed most, with every test that needs it. None when all is decided.
std::optional<Job> next_job(const Spec& spec, const Observations& seen, bool fail_fast);

/// A failure that is excused may hide another, and a run that passes rules that out best.
inline bool wants_a_pass(const Spec& spec, const Observations& seen) {
  return !seen.suite_has_passed && is_quick(spec, seen) && seen.head.runs <= spec.retries;
}

}  // namespace holdfast::checks::step
