#pragma once
// What one trial of a bisection means for a kind of check.

#include <compare>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "engine/checks/context.hpp"

namespace holdfast::checks {

/// One way in which a check fails. Only the same symptom counts as the same fault.
struct Symptom {
  std::string subject{};      ///< the test or the number; empty for the whole command
  std::string manner{};       ///< the normalised message, or the rule
  std::optional<int> rule{};  ///< which of a benchmark's `hold` entries, if one
  bool relative = false;      ///< it is a difference from the good commit, which therefore cannot show it
  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 misreads the generated comparison with 0
  auto operator<=>(const Symptom&) const = default;
};

/// One run of a flake or a record, or one whole measurement of a benchmark.
struct Trial {
  std::vector<Symptom> symptoms{};
  /// Why a symptom that is missing may only have been hidden; empty if it would have shown.
  std::string obstacle{};
  int runs = 1;
};

/// A chance that one trial shows the symptom, and how plausible that chance is beforehand.
struct Rate {
  double value = 0;
  double weight = 0;
};

/// What a trial's outcome is worth. Neither rate is known: each is one of these, the same for all commits.
struct Model {
  std::vector<Rate> affected{};    ///< on commits that inherit the culprit
  std::vector<Rate> unaffected{};  ///< on the others
  int sightings = 1;               ///< how often the bad commit should show the symptom before the search
  int patience = 1;                ///< trials after which a bad commit that shows nothing is given up
  int attempts = 1;                ///< unclear trials in a row after which a commit is skipped
};

struct TrialMethod {
  Model model{};
  /// Tries the context's tree, whose base is the good commit. Trials count from 1, and once the search has
  /// chosen a symptom they need look for no other.
  std::function<Trial(Context&, int number, const std::optional<Symptom>& sought)> attempt{};
  std::string unit = "run";            ///< what a trial is called
  std::vector<std::string> overlay{};  ///< the check's own, which every commit gets
  bool manner_is_message = false;      ///< so that one fault may have several manners
  /// Whether the gate excuses this test on that day, so that it is followed only if it is named.
  std::function<bool(const std::string&, Date)> excuses = [](const std::string&, Date) { return false; };
  /// Whether Check::explain, with the culprit's parent for the base, has more to say of a relative symptom.
  bool explains = false;
};

/// Takes each error that breaks the check for a symptom.
Trial trial_of(const report::CheckResult& result);
/// Why a result that is neither `held` nor `broken` tells nothing; empty for those two.
std::string obstacle_in(const report::CheckResult& result);

}  // namespace holdfast::checks
