#pragma once

#include <string>
#include <vector>

#include "engine/checks/trees.hpp"
#include "engine/gate/project.hpp"

namespace holdfast::gate {

/// With neither names nor tags, every check. Otherwise those that are named or carry one of the tags.
struct Selection {
  std::vector<std::string> names{};
  std::vector<std::string> tags{};
};

/// In the file's order. Throws an Error if a name or a tag selects nothing.
std::vector<const Entry*> select(const Project& project, const Selection& selection);

struct Options {
  Selection selection{};
  bool strict = false;
  bool fail_fast = false;
  std::string policy_commit{};  ///< set when its configuration judges, and not the tree's own
};

/// Runs this shard's part of the selected checks. `policy` is what judges: `head` itself, or the project as
/// it stood at another revision.
std::vector<report::CheckResult> run_gate(const Project& policy, const Project& head, const Options& options,
                                          checks::Context& context, checks::ProjectTrees& trees);

/// Equal for two jobs only if they can be shards of one run.
std::string run_digest(const Project& policy, const Options& options, const std::string& tracked_changes);

}  // namespace holdfast::gate
