#pragma once

#include <string>
#include <vector>

#include "engine/digest/envelope.hpp"
#include "engine/gate/project/project.hpp"
#include "engine/sides/project_sides.hpp"
#include <holdfast/report/model.hpp>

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
  bool history = false;         ///< whether to fetch it, though the configuration does not ask to
  std::string policy_commit{};  ///< set when its configuration judges, and not the tree's own
};

/// Runs this shard's part of the selected checks. `policy` is what judges: `head` itself, or the project as
/// it stood at another revision.
std::vector<report::CheckResult> run_gate(const Project& policy, const Project& head, const Options& options,
                                          checks::Context& context, sides::ProjectSides& sides);

/// Equal for two jobs only if they can be shards of one run.
std::string run_digest(const Project& policy, const Options& options, const std::string& tracked_changes);

/// An in-toto test result for a report whose report.json has that digest, judged by `policy`.
digest::Statement attestation(const report::Report& report, const std::string& report_sha256,
                              const Project& policy);

struct ShardReport {
  std::string file{};
  report::Report report{};
};

/// Whether `earlier` is only what an earlier merge made, and the shards have all that it had.
bool supersede(const std::vector<ShardReport>& shards, const report::Report& earlier);

/// Pools the shards' observations and judges the whole. It is `untrusted` unless they are of one
/// commit and, for each project and label, exactly the complete shards of one run. A report that was not
/// sharded counts as shard 1 of 1. `shards` is not empty. `problems` is what is already known to be wrong
/// with the set, such as a file that was cut short.
report::Report merge(std::vector<ShardReport> shards, std::vector<std::string> problems = {});

bool is_scheduled_job();

}  // namespace holdfast::gate
