#pragma once
// The order of a bisection: find the symptom at the bad commit, check the good one, then try whichever commit
// tells most. It meets the world only through a Lab.

#include <compare>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <holdfast/base/time.hpp>
#include <holdfast/bisect/belief.hpp>

namespace holdfast::bisect {

inline constexpr double default_confidence = 0.995;

/// One way in which a check fails. Only the same symptom counts as the same fault.
struct Symptom {
  std::string subject{};  ///< the test or the number; empty for the whole command
  std::string manner{};   ///< the normalised message, or the rule
  int promise = -1;       ///< which of a benchmark's `hold` entries, if one
  bool relative = false;  ///< it is a difference from the good commit, which therefore cannot show it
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

/// All that has been learned, from which a search can go on.
struct Evidence {
  std::map<Symptom, int> survey{};  ///< how often the bad commit showed each, before one was chosen
  std::optional<Symptom> symptom{};
  std::vector<Tally> tallies{};  ///< one for each commit
  int trials = 0;
  int runs = 0;
  bool operator==(const Evidence&) const = default;
};

/// Only once `evidence` has its symptom.
Belief belief_from(const History& history, const Model& model, const Evidence& evidence);

class Lab {
 public:
  virtual ~Lab() = default;
  /// Checks the commit out and builds it. Gives the reason if it could not; empty if it could.
  virtual std::string prepare(std::size_t commit) = 0;
  /// `evidence` has the symptom to look for, once there is one.
  virtual Trial attempt(std::size_t commit, const Evidence& evidence) = 0;
  /// Told of every change. `belief` is null until the symptom is chosen.
  virtual void note(const Evidence& evidence, const Belief* belief) = 0;
  virtual Seconds now() const = 0;
  virtual bool interrupted() const = 0;
};

/// They apply to one call of search(), so that a search that ran out can go on.
struct Limits {
  double confidence = default_confidence;
  int trials = 2000;
  std::optional<Seconds> budget{};
};

enum class Ending {
  found,
  inseparable,  ///< only skipped commits could narrow it further
  out_of_budget,
  interrupted,
  end_unusable,  ///< the good or the bad commit was skipped
  bad_is_good,
  good_is_bad,
};

Ending search(const History& history, const Model& model, const Limits& limits, Lab& lab, Evidence& evidence);

}  // namespace holdfast::bisect
