#pragma once

#include <cstdint>
#include <vector>

#include "engine/history/commits.hpp"

namespace holdfast::history {

/// A run in its place. Commits are numbered from 0, so that a series can keep an array by commit.
struct Moment {
  const Run* run = nullptr;
  std::uint32_t commit = 0;
  std::uint32_t base = 0;   ///< the commit itself if it has none
  bool superseded = false;  ///< its commit was rebased away
};

struct Timeline {
  std::vector<Moment> moments{};  ///< each commit after its ancestors, and otherwise by its date
  std::uint32_t commits = 0;
  std::size_t left_out = 0;  ///< runs that are neither of the default branch nor behind HEAD
};

/// It refers to `runs`.
Timeline timeline_of(const std::vector<Run>& runs, const Graph& graph);

}  // namespace holdfast::history
