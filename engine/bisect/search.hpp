#pragma once
// The order of a bisection: find the symptom at the bad commit, check the good one, then try whichever commit
// tells most. It runs things only through Commits.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/bisect/posterior.hpp"
#include <holdfast/base/time.hpp>

namespace holdfast::bisect {

inline constexpr double default_confidence = 0.995;

using checks::Symptom;
using checks::Trial;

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
Posterior posterior_from(const History& history, const Model& model, const Evidence& evidence);

class Commits {
 public:
  virtual ~Commits() = default;
  /// Checks the commit out and builds it. Gives the reason if it could not; empty if it could.
  virtual std::string prepare(std::size_t commit) = 0;
  /// `evidence` has the symptom to look for, once there is one.
  virtual Trial attempt(std::size_t commit, const Evidence& evidence) = 0;
  /// Told of every change. `posterior` is null until the symptom is chosen.
  virtual void note(const Evidence& evidence, const Posterior* posterior) = 0;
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

/// Evidence as text, so that a search can go on after an interrupt.
std::string write_journal(const History& history, const Evidence& evidence);
/// None if it is damaged, or about other commits.
std::optional<Evidence> read_journal(const History& history, std::string_view text);

Ending search(const History& history, const Model& model, const Limits& limits, Commits& commits,
              Evidence& evidence);

}  // namespace holdfast::bisect
