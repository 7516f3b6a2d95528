#pragma once

#include <cstdint>
#include <vector>

#include "engine/history/commits.hpp"

namespace holdfast::history {

/// A run in its place.
struct Moment {
  const Run* run = nullptr;
  std::uint32_t commit = 0;      ///< a number that only runs of that commit have
  std::uint32_t up_to_base = 0;  ///< how many moments are of its base, or come before that
  bool superseded = false;       ///< its commit was rebased away, or lies on the side of a merge
};

struct Timeline {
  std::vector<Moment> moments{};  ///< each commit after its ancestors, and otherwise by its date
  std::size_t left_out = 0;       ///< runs that are neither of the default branch nor behind HEAD
};

/// It refers to `runs`.
Timeline timeline_of(const std::vector<Run>& runs, const Graph& graph);

/// For each run, whether it is known to be of `commit` or of one of its ancestors.
std::vector<bool> runs_behind(const std::vector<Run>& runs, const Graph& graph, const std::string& commit);

}  // namespace holdfast::history
