#pragma once
// What the repository knows about the commits of the runs.

#include <string>
#include <unordered_map>
#include <vector>

#include "engine/git/program.hpp"
#include "engine/history/run.hpp"

namespace holdfast::history {

struct Graph {
  std::unordered_map<std::string, std::vector<std::string>> parents{};  ///< of the commits on any branch here
  std::string head{};
};

/// `tip` is one more commit to start from, which may be on no branch.
Graph read_graph(const git::Program& git, const std::vector<Run>& runs, const std::string& tip = "HEAD");

/// Fills in a run's `parents` and `committed`, and its `time` if it has none.
void describe_commit(const git::Program& git, Time now, Run& run);

/// What comes before a commit's id in the address of its page; empty if the remote is no web host.
std::string commit_link(const git::Program& git, const std::string& remote);

}  // namespace holdfast::history
