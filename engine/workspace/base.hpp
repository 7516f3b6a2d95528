#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/ci/event.hpp"
#include "engine/git/program.hpp"
#include "engine/git/repository.hpp"
#include <holdfast/base/result.hpp>

namespace holdfast::workspace {

/// The commit that `revision` names, fetched from the remote if this clone lacks it. A branch comes before a
/// tag of its name, and in CI it is as the remote has it now.
Result<std::string> obtain_commit(const git::Repository& repository, const std::string& revision);
/// `id`, once it is in this clone. A failure gives the command that fetches it.
Result<std::string> obtain_id(const git::Repository& repository, const std::string& id);
/// The remote's branch, where HEAD means its default one; none if it has no such branch. Outside CI the
/// remote-tracking ref answers. In CI that may be an earlier job's, so it counts only if the remote cannot be
/// asked and the ref is shown to be current, as by holding `known`, a commit that the event gives for it.
Result<std::optional<std::string>> remote_branch(const git::Repository& repository, const std::string& name,
                                                 const std::string& known = "");
/// The newest commit behind both, for which a shallow clone is deepened.
Result<std::string> merge_base(const git::Program& git, const std::string& one, const std::string& other);

struct MissingChange {
  std::string cause{};
  std::string remedy{};
};

/// For a CI job about a pull request that is not what it has checked out.
std::optional<MissingChange> missing_change(const git::Repository& repository,
                                            const std::optional<std::string>& requested);

/// `requested`, else what the CI event implies, else the merge base with the default branch or, where that is
/// HEAD itself, its first parent; but outside CI, HEAD if a tracked file is changed. A failure gives the
/// exact fix.
Result<std::string> resolve_base(const git::Repository& repository,
                                 const std::optional<std::string>& requested, bool dirty);

/// The highest version among the matching tags behind HEAD. It deepens a shallow clone until it finds one.
Result<std::string> newest_tag(const git::Repository& repository, const std::string& glob);

bool in_ci();
/// What the CI job says; nothing outside one, or if it is about another repository.
Event current_event(const git::Program& git, const std::string& head,
                    const std::vector<std::string>& parents);
/// The full refs that may be the default branch here, the likeliest first.
std::vector<std::string> default_branch_refs(const git::Program& git);
/// "main" for refs/heads/main and for refs/remotes/origin/main.
std::string branch_name(const std::string& ref);

class DefaultBranch {
 public:
  explicit DefaultBranch(git::Program git);

  /// Whether this is a CI job of a pull request, a tag or another branch.
  bool is_other_job() const { return job_.on_default_branch == false; }
  /// `branch` is the one that the commit was checked out as, if any.
  bool has(const std::string& commit, const std::string& branch) const;

 private:
  git::Program git_;
  Event job_;
  std::string tip_;  ///< a full ref; empty if it is not known
};

// Getting what a clone lacks from its remote. Only objects arrive: no ref changes, FETCH_HEAD included.
bool is_shallow(const git::Program& git);
/// "origin", or else the first; none if there is no remote.
std::optional<std::string> remote_name(const git::Program& git);
/// What a full ref, or "HEAD", points to on the remote; none if it has no such ref.
Result<std::optional<std::string>> remote_tip(const git::Program& git, const std::string& ref);

/// Fetches `commit` unless it is there already: into a shallow clone, that commit alone.
Result<std::string> fetch_commit(const git::Program& git, const std::string& commit);
/// Fetches `commit` with all its files, also into a partial clone.
Result<std::string> fetch_whole(const git::Program& git, const std::string& remote,
                                const std::string& commit);
/// Adds `commits` more of the history of `tips` to a shallow clone.
Result<std::string> deepen(const git::Program& git, const std::vector<std::string>& tips, int commits);

}  // namespace holdfast::workspace
