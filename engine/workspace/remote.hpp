#pragma once
// Getting what a clone lacks from its remote. Only objects arrive: no ref changes, FETCH_HEAD included.

#include <optional>
#include <string>
#include <vector>

#include "engine/git/program.hpp"

namespace holdfast::workspace {

bool is_shallow(const git::Program& git);
/// "origin", or else the first; none if there is no remote.
std::optional<std::string> remote_name(const git::Program& git);
/// What a branch, a tag or "HEAD" points to on the remote.
Result<std::string> remote_tip(const git::Program& git, const std::string& name);

/// Fetches `commit` unless it is there already: into a shallow clone, that commit alone.
Result<std::string> fetch_commit(const git::Program& git, const std::string& commit);
/// Adds `commits` more of the history of `tips` to a shallow clone.
Result<std::string> deepen(const git::Program& git, const std::vector<std::string>& tips, int commits);

}  // namespace holdfast::workspace
