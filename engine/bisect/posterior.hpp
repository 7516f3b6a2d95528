#pragma once
// The probability that each commit is the culprit, and the commit that would tell most. Pure.

#include <optional>
#include <string>
#include <vector>

#include "engine/bisect/history.hpp"
#include "engine/checks/bisecting.hpp"

namespace holdfast::bisect {

using checks::Model;
using checks::Rate;

/// The trials of one commit.
struct Tally {
  int shown = 0;
  int clear = 0;
  int unclear = 0;        ///< in a row, since the last trial that told something
  std::string skipped{};  ///< why it cannot be tried; empty if it can
  bool operator==(const Tally&) const = default;
};

class Posterior {
 public:
  /// Keeps references to `history` and `tallies`, of which there is one for each commit.
  Posterior(const History& history, const Model& model, const std::vector<Tally>& tallies,
            bool good_is_certain = false);

  const std::vector<double>& probabilities() const { return probabilities_; }
  /// The expected chance that a trial of an affected commit shows the symptom.
  double rate() const { return rate_; }

  std::size_t likeliest() const;
  /// The likeliest culprit and those that only skipped commits could tell from it, in order of history.
  std::vector<std::size_t> inseparable() const;
  /// The fewest commits that together reach `confidence`, in order of history.
  std::vector<std::size_t> credible(double confidence) const;
  double probability_of(const std::vector<std::size_t>& commits) const;

  /// The commit whose trials should tell most for their time. One that is not `built` first costs as much as
  /// `build_cost` trials. None if no trial could tell anything.
  std::optional<std::size_t> most_informative(const std::vector<bool>& built, double build_cost) const;

 private:
  std::vector<double> chances_to_build(const std::vector<bool>& built) const;

  const History& history_;
  const std::vector<Tally>& tallies_;
  std::vector<double> probabilities_;
  double rate_ = 0;
  double background_ = 0;
};

}  // namespace holdfast::bisect
