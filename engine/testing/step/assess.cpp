#include "engine/testing/step/assess.hpp"

#include <algorithm>

namespace holdfast::checks::step {

using enum Setting;

int TestRuns::affordable(const Attempts& attempts, int most) const {
  if (attempts.spent <= Seconds(0)) return most;
  const double fitting = spec.budget() / 10 / (attempts.spent / attempts.tries());
  return static_cast<int>(std::clamp(fitting, 1.0, static_cast<double>(most)));
}

bool TestRuns::can_run(Setting setting) const {
  if (setting == suite) return true;
  const auto is_edited_company = [&](const Followed& other) {
    return &other != &test && is_repeated(other.edit);
  };
  const bool offered =
      setting == alone || (setting == twice ? seen.can_repeat
                                            : std::ranges::any_of(seen.followed, is_edited_company) &&
                                                  (setting != shuffled || seen.can_shuffle));
  return seen.can_select && offered && !head(setting).is_barren() && !head(alone).is_barren();
}

/// A test that needs the ones before it fails alone for a reason of its own, which says nothing about the
/// suite.
Setting TestRuns::quickest() const {
  const bool needs_others =
      head(alone).always_fails() && (!fails_alone_as_in_suite() || head(suite).passed > 0 ||
                                     (base(alone).always_fails() && base(suite).passed > 0));
  return can_run(alone) && !needs_others ? alone : suite;
}

bool TestRuns::fails_alone_as_in_suite() const {
  return std::ranges::any_of(head(alone).failures, [&](const auto& failure) {
    return head(suite).failures.contains(failure.first);
  });
}

/// A second failure in the suite, or a third anywhere, may be the change's doing, and so goes to the base.
bool TestRuns::history_excuses() const {
  if (!test.last_flaked || is_repeated(test.edit) || head(suite).failed != 1 ||
      test.total(Side::head, &Attempts::failed) > 2 || (head(alone).failed > 0 && !fails_alone_as_in_suite()))
    return false;
  std::set<std::string_view> known;
  for (const auto& each : seen.followed) {
    if (each.last_flaked) known.insert(function_of(each.name.id));
  }
  return std::ssize(known) <= seen.most_excused;
}

report::Blame blame_of(BlameReason ground) {
  return ground >= BlameReason::added           ? report::Blame::change
         : ground >= BlameReason::fails_on_base ? report::Blame::base
                                                : report::Blame::unknown;
}

}  // namespace holdfast::checks::step
