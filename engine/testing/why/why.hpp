#pragma once
// Which condition makes a test fail: a randomised experiment, in which one thing varies at a time.

#include <algorithm>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "engine/checks/context.hpp"
#include "engine/stats/rates.hpp"
#include "engine/testing/run/test_command.hpp"
#include <holdfast/checks/flake/spec.hpp>

namespace holdfast::checks::flake::why {

/// Of several that are supported, the first is named: copies also load the machine and share a folder, so
/// they are the cause only if neither of those is.
enum class Cause { workers, order, seed, temporary_folder, second_run, time_zone, locale, load, copies };

/// What the machine offers to vary.
struct MachineVariables {
  std::vector<std::string> time_zones{};
  std::vector<std::string> locales{};
  std::optional<int> cpu{};  ///< the one to starve the test on; none if no run can be held to one
};

struct Question {
  std::string test{};  ///< an id, a glob or the end of an id; empty to find the flakiest
  Seconds budget{300};
  MachineVariables variables{};
  std::filesystem::path here{};  ///< where the user will paste the reproducing command
};

struct Count {
  std::string label{};
  std::size_t arm = 0;  ///< which of the experiment's conditions it is of
  int failed = 0;
  int runs = 0;
  std::string message{};  ///< of its first failure

  double rate() const { return runs == 0 ? 0 : static_cast<double>(failed) / runs; }
  stats::Failures failures() const { return {failed, runs}; }
  /// A run that gave no result does not count.
  void add(std::optional<bool> has_failed, const std::string& words = {}) {
    runs += has_failed ? 1 : 0;
    if (has_failed == true && failed++ == 0) message = words;
  }
};

/// Two conditions that differ in one thing.
struct Contrast {
  Cause cause = Cause::order;
  Count varied{};
  Count control{};
  bool supported = false;  ///< whether it passed a test whose chance of error was set beforehand

  /// Two-sided, and valid whenever it is looked at.
  double p_value() const {
    return std::min(1.0, 2 * stats::more_failures_p_value(worse().failures(), better().failures()));
  }
  /// How far apart the rates are, in standard errors.
  double lead() const { return stats::lead_in_failures(worse().failures(), better().failures()); }
  const Count& worse() const { return varied.rate() >= control.rate() ? varied : control; }
  const Count& better() const { return varied.rate() >= control.rate() ? control : varied; }
};

/// The tests that decide the outcome by running first.
struct Culprits {
  std::vector<std::string> ids{};
  bool pollute = true;  ///< else the test needs them
  int runs = 0;         ///< that the search took, with its confirmation
};

/// A condition that could not be tried, by the reason.
enum class Untried { no_test, selection_failed, no_selection, no_shuffle, no_pinning, fixed_report };

struct Evidence {
  std::string test{};  ///< empty when the whole run is the subject
  Place place{};
  int runs = 0;
  std::uint64_t seed = 0;
  bool budget_ended = false;
  bool ever_passed = false;
  double threshold = 0;  ///< the p-value below which a contrast is supported
  std::vector<Contrast> contrasts{};
  std::vector<Untried> untried{};
  std::optional<Culprits> culprits{};
  std::string command{};                 ///< reproduces the failure; empty if none was seen
  std::optional<Condition> condition{};  ///< of that failure
  Count reproduced{};
  Count lost{};  ///< the runs that gave no result for the test, out of all that should have
};

/// The contrast whose cause is named; null if none is supported.
const Contrast* decisive(const std::vector<Contrast>& contrasts);
/// The one that chance explains least well; null if nothing differs.
const Contrast* strongest(const std::vector<Contrast>& contrasts);
/// The decisive one or, if the budget ended first, one that is likely; null if there is neither.
const Contrast* answer(const Evidence& evidence);

MachineVariables variables_of_this_machine(process::Runner& runner);
/// Throws an Error if the command cannot run, or has no such test.
Evidence collect(const Spec& spec, Context& context, const Question& question);
report::CheckResult describe(const Spec& spec, const Evidence& evidence);

}  // namespace holdfast::checks::flake::why
