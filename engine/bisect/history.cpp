#include "engine/bisect/history.hpp"

#include <map>

namespace holdfast::bisect {

History::History(const std::string& good, const std::vector<Commit>& commits)
    : ids_{good}, first_parents_{0}, additions_{{0}}, ancestors_{{true}} {
  std::map<std::string, std::size_t> positions;
  for (const auto& commit : commits) {
    const std::size_t self = size();
    std::vector<std::size_t> parents;
    for (const auto& parent : commit.parents) {
      if (const auto found = positions.find(parent); found != positions.end())
        parents.push_back(found->second);
    }
    if (parents.empty()) parents.push_back(History::good());

    auto ancestors = ancestors_[parents.front()];
    ancestors.resize(self + 1);
    ancestors[self] = true;
    std::vector<std::size_t> added{self};
    for (std::size_t merged = 1; merged < parents.size(); ++merged) {
      for (std::size_t older = 0; older <= parents[merged]; ++older) {
        if (ancestors[older] || !inherits(parents[merged], older)) continue;
        ancestors[older] = true;
        added.push_back(older);
      }
    }
    positions[commit.id] = self;
    ids_.push_back(commit.id);
    first_parents_.push_back(parents.front());
    additions_.push_back(std::move(added));
    ancestors_.push_back(std::move(ancestors));
  }
}

std::vector<double> History::inherited(const std::vector<double>& weights) const {
  std::vector<double> sums(size());
  for (std::size_t commit = 0; commit < size(); ++commit) {
    sums[commit] = sums[first_parents_[commit]];
    for (const auto added : additions_[commit]) sums[commit] += weights[added];
  }
  return sums;
}

}  // namespace holdfast::bisect
