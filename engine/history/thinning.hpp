#pragma once

#include <vector>

#include "engine/history/commits.hpp"
#include "engine/history/settings.hpp"

namespace holdfast::history {

struct Thinning {
  std::vector<Run> removed{};
  std::vector<Run> rewritten{};  ///< so that their trends stay where they were
};

/// Of the runs before `cutoff`, it keeps each series' first and last, its last in each week, and those on
/// either side of its change points. It also keeps every run that bears on which flakes are known `today`.
Thinning thin_out(const History& history, const Graph& graph, const Settings& settings, Time cutoff,
                  Date today);

}  // namespace holdfast::history
