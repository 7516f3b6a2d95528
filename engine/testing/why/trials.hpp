#pragma once
// Runs a check's command under a chosen condition, and says what became of one test.

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "engine/checks/driver.hpp"
#include "engine/testing/run/test_command.hpp"
#include "engine/testing/why/why.hpp"

namespace holdfast::checks::flake::why {

struct Sample {
  Condition condition{};  ///< with its seed, so that it can be replayed
  int number = 0;
  std::optional<bool> failed{};  ///< none if the test did not run
  std::string message{};
  Seconds took{};
  std::vector<TestName> before{};  ///< the tests that the report lists before it, in order
  std::vector<TestName> after{};
};

class Trials {
 public:
  Trials(const Spec& spec, Context& context, const Question& question);

  /// None for the whole run.
  void aim_at(std::optional<TestName> test) { target_ = std::move(test); }
  /// Cases of the target's function that count as part of it: all must run, and any may fail.
  Tests cases;
  const std::optional<TestName>& target() const { return target_; }
  const TestCommand& command() const { return command_; }
  int runs() const { return runs_; }
  /// Whether less than this share of the budget is spent, and nobody has interrupted.
  bool within(double share) const { return budget_.allows(share); }
  bool interrupted() const { return budget_.is_stopped(); }

  Run run(const Condition& condition);
  Sample sample(const Condition& condition);
  /// Of all samples, those that gave no result for the test count as failed.
  const Count& lost() const { return lost_; }
  /// The runner's own list of its tests; empty if it has none.
  std::vector<testreports::Case> list();
  /// Keeps one of the latest runs of the whole suite, for when the test is known.
  void keep_for_later(const Condition& condition, Run run);
  std::vector<Sample> take_survey();

  /// A line for sh that replays `failure`, a sample of a test that fails through `cause`.
  std::string line_for(const Sample& failure, std::optional<Cause> cause,
                       const std::filesystem::path& report) const;
  /// Runs that line. None if it gave no result.
  std::optional<bool> line_fails(const Sample& failure, std::optional<Cause> cause);

 private:
  Sample sample_of(const Run& done, const Condition& condition) const;
  Run start(const RunOptions& options);
  bool needs_report(const Condition& condition) const;
  std::optional<bool> verdict_on(const Run& run, const Condition& condition) const;

  const Spec& spec_;
  Context& context_;
  const Question& question_;
  TestCommand command_;
  Count lost_;
  std::optional<TestName> target_;
  std::deque<std::pair<Condition, Run>> survey_;
  Budget budget_;
  int runs_ = 0;
};

/// The test that the question names or, if it names none, the flakiest that some runs of the suite show.
/// None if the whole run has to be the subject. Of a named function with several cases, it gives the
/// flakiest, and sets the trials' `cases` to those that have passed.
std::optional<TestTally> choose_target(Trials& trials, const Spec& spec, const Question& question);

}  // namespace holdfast::checks::flake::why
