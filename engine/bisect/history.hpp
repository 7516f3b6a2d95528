#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace holdfast::bisect {

/// Ancestry takes a bit for each pair of commits.
inline constexpr std::size_t commit_limit = 20'000;

struct Commit {
  std::string id{};
  std::vector<std::string> parents{};
};

/// The commits to search, by position: the good one first, the bad one last, and parents before children.
class History {
 public:
  /// `commits` are those that the bad commit has and `good` lacks, parents first.
  History(const std::string& good, const std::vector<Commit>& commits);

  std::size_t size() const { return ids_.size(); }
  static constexpr std::size_t good() { return 0; }
  std::size_t bad() const { return size() - 1; }
  const std::string& id(std::size_t commit) const { return ids_[commit]; }

  /// Whether `commit` has what `culprit` brought in. As a culprit, good() stands for everything before the
  /// search, which every commit has.
  bool inherits(std::size_t commit, std::size_t culprit) const {
    return culprit <= commit && ancestors_[commit][culprit];
  }
  /// For each commit, the sum of `weights` over the culprits that it inherits.
  std::vector<double> inherited(const std::vector<double>& weights) const;

 private:
  std::vector<std::string> ids_;
  std::vector<std::size_t> first_parents_;
  /// What each commit has and its first parent lacks: itself, and all that it merged.
  std::vector<std::vector<std::size_t>> additions_;
  std::vector<std::vector<bool>> ancestors_;
};

}  // namespace holdfast::bisect
