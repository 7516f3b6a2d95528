#pragma once
// What the test step saw.

#include <algorithm>
#include <string>
#include <unordered_map>
#include <vector>

#include "engine/testing/edits/edits.hpp"
#include "engine/testing/run/observations.hpp"
#include "engine/testing/run/test_command.hpp"

namespace holdfast::checks::step {

using flake::Edit;

enum class Side { head, base };

/// The company in which a test runs. "Alone" is with the other tests that need the same run, and no more.
enum class Setting { suite, alone, with_edited, shuffled, twice };
inline constexpr std::size_t setting_count = 5;

/// One test's runs on one side, in one setting.
struct Attempts {
  int passed = 0;
  int failed = 0;
  int absent = 0;  ///< runs that were sound, and did not have the test
  int lost = 0;    ///< runs that showed nothing about it
  bool crashed = false;
  Seconds spent{};
  flake::Occurrences failures{};  ///< by signature

  int runs() const { return passed + failed; }
  int tries() const { return runs() + absent + lost; }
  bool always_fails() const { return failed > 0 && passed == 0; }
  /// Whether running the test this way has been tried, and gives no result.
  bool is_barren() const { return runs() == 0 && tries() > 0; }
};

using flake::function_of;

/// A test that failed, or that the change added or edited.
struct Followed {
  flake::TestName name{};
  Edit edit = Edit::none;
  Place declared{};                  ///< where the change has it; empty if it has not
  std::vector<Attempts> attempts{};  ///< by side and then by setting, as far as there are any
  /// The last day on which the history has it flaking as it failed in the suite.
  std::optional<Date> last_flaked{};
  bool has_passed_since = false;  ///< in a whole run of the history
  std::string former_name{};
  /// Whether a green run of the suite lacked it: a hook is reported only when it fails, and a name may hold
  /// something random. That the base lacks it too then shows nothing.
  bool comes_and_goes = false;
  bool is_listed_only_to_fail = false;  ///< as a class or a hook is, so that its absence is a pass
  /// The signatures with which other cases of its function flake on the base.
  std::vector<std::string> flakes_of_kin{};

  Attempts& at(Side side, Setting setting) {
    attempts.resize(std::max(attempts.size(), index_of(side, setting) + 1));
    return attempts[index_of(side, setting)];
  }
  const Attempts& at(Side side, Setting setting) const {
    static const Attempts none;
    return index_of(side, setting) < attempts.size() ? attempts[index_of(side, setting)] : none;
  }
  /// The sum of a count over the settings.
  int total(Side side, int Attempts::*count) const {
    int sum = 0;
    for (std::size_t setting = 0; setting < setting_count; ++setting)
      sum += at(side, static_cast<Setting>(setting)).*count;
    return sum;
  }
  int runs(Side side) const { return total(side, &Attempts::passed) + total(side, &Attempts::failed); }

 private:
  static std::size_t index_of(Side side, Setting setting) {
    return static_cast<std::size_t>(side) * setting_count + static_cast<std::size_t>(setting);
  }
};

struct ChangedTest {
  std::string id{};
  report::TestChange change = report::TestChange::added;
  Place place{};
  std::string accepted_for{};  ///< the reason that the change gives for dropping it

  bool is_dropped() const { return change >= report::TestChange::removed; }
};

struct Observations {
  flake::Observations head{};  ///< every test's results on the change, and all that went wrong outside them
  std::vector<Followed> followed{};
  std::vector<ChangedTest> changed{};
  bool knows_dropped = false;  ///< whether `changed` would show a test that the change drops
  int base_runs = 0;
  std::unordered_map<std::string, double> seconds{};  ///< by id: what the first run reported as a test's time

  bool can_select = false;
  bool can_shuffle = false;
  bool can_repeat = false;
  /// Why the base cannot be asked, in a first line, and then perhaps the end of a log. Empty if it can.
  std::string base_problem{};
  /// Set if that is because the two sides overlap: how to part them.
  std::string cure{};
  bool shares_environment = false;  ///< else they share code
  bool knows_change = false;        ///< whether there is a base to find new and edited tests by
  bool in_ci = false;
  bool out_of_budget = false;
  /// Whether the suite has passed, or every test that the runner lists has a result and nothing else runs.
  bool ran_to_the_end = false;
  std::vector<std::string> untraced{};  ///< tests that the change declares, and that no reported test fits
  bool was_green = false;               ///< its first run
  bool suite_has_passed = false;
  Seconds suite_time{};  ///< of its first run
  int most_excused = 0;  ///< by the history
};

}  // namespace holdfast::checks::step
