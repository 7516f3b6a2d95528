#pragma once
// Turns the step's runs into Observations.

#include <map>
#include <optional>
#include <string>

#include "engine/checks/kept_outputs.hpp"
#include "engine/testing/run/tally.hpp"
#include "engine/testing/step/assess.hpp"

namespace holdfast::checks::step {

/// Linux allows 128 KiB in one argument, and a pattern escapes some characters.
inline constexpr std::size_t longest_selection = 90'000;
/// What one test adds to that, with the words around its name.
inline std::size_t selection_length(const flake::TestName& test) { return test.id.size() + 20; }

class Recorder {
 public:
  /// What it is given by reference must outlive it.
  Recorder(const flake::TestCommand& command, const flake::Edits& edits, KeptOutputs& outputs,
           Observations& seen)
      : command_(command), edits_(edits), outputs_(outputs), seen_(seen), tally_(seen.head) {}

  void add_suite_run(const flake::Run& run);
  /// For a run that is no sample, since it never started.
  void add_problem(const flake::Run& run) {
    tally_.add_problem(run, run.problems.at(0), log_excerpt(run.log, 5));
  }
  void add_selected_run(const Job& job, const flake::Run& run);
  /// Returns whether the run told anything about the base's tests.
  bool add_base_run(const Job& job, const flake::Run& run);
  /// Looks for a result for each of `ids` or, with none, for each test that the runner lists. Returns false
  /// if that would not show that the failures hide nothing.
  bool balance_by_list(Words ids);

  /// Finds the tests that the change drops by a whole run of the base, where the source cannot show them.
  void add_base_census(const flake::Run& run);

  /// The runner's list, which is asked for once.
  const std::vector<testreports::Case>& listed();
  /// The tests that the job selects, in the order of the suite.
  flake::Tests selection(const Job& job) const;

 private:
  /// Runs of one selection, which may go wrong outside the tests only because the rest is missing.
  struct Selected {
    bool was_clean = false;
    std::optional<flake::Run> troubled{};
  };

  void follow_new_tests(const flake::Run& run);
  void find_programs_that_hold(flake::TracedEdits& traced);
  void note_flakes_of_kin(const flake::Run& run);
  void count(Followed& test, const Job& job, const flake::Run& run, const testreports::Case& result) const;

  const flake::TestCommand& command_;
  const flake::Edits& edits_;
  KeptOutputs& outputs_;
  Observations& seen_;
  flake::Tally tally_;
  std::map<std::vector<std::size_t>, Selected> selected_;
  std::optional<std::vector<testreports::Case>> listed_;
  /// For each parametrised function with a failure, the places in the suite of its cases.
  std::map<std::string, std::vector<std::size_t>, std::less<>> cases_of_;
  std::map<std::string, Attempts> cases_on_base_;  ///< by id
  bool needs_green_suite_ = false;
};

}  // namespace holdfast::checks::step
