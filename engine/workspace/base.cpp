#include "engine/workspace/base.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/ci/event.hpp"
#include "engine/process/system.hpp"
#include "engine/store/files.hpp"

namespace holdfast::workspace {
namespace {

/// GitHub caps a payload at 25 MB.
constexpr std::uint64_t payload_limit = std::uint64_t{64} << 20;

class BaseFinder {
 public:
  BaseFinder(const git::Repository& repository, std::string head, bool dirty)
      : repository_(repository), git_(repository.root()), head_(std::move(head)), dirty_(dirty) {
    try {
      event_ = current_event(git_, head_, repository.parents(head_));
    } catch (const Error& error) {
      throw Error(fmt::format("{}; pass --base REV", error.what()));
    }
  }

  std::string find() const {
    if (event_.rule == Event::Rule::default_branch) return diverged_from(default_branch());
    if (event_.rule == Event::Rule::target) return from_target();

    const auto commit = obtain_commit(repository_, event_.commit);
    if (commit) return *commit;
    // Any other reason to miss it must not lead to a nearer base, which would hide the push's earlier
    // commits.
    const bool rewritten = event_.forced || !is_shallow(git_) || contains(commit.error(), "not our ref");
    if (event_.rule != Event::Rule::previous_tip || !rewritten) throw needs_history(commit.error());
    return diverged_from(default_branch());
  }

  /// The user who names a base may have rebased or squashed the change, so then any difference will do.
  std::optional<MissingChange> missing_change(const std::optional<std::string>& requested) const {
    if (!event_.proposal || holds(*event_.proposal)) return std::nullopt;
    if (requested ? *obtain_commit(repository_, *requested) != head_ || has_edits()
                  : event_.proposal->empty() && !is_behind(default_branch().commit))
      return std::nullopt;
    return MissingChange{
        fmt::format("this job is about a pull request, but has checked out {}, which lacks {}",
                    short_commit(head_),
                    event_.proposal->empty() ? "it" : "its commit " + short_commit(*event_.proposal)),
        event_.checkout_advice};
  }

 private:
  struct Tip {
    std::string commit;
    std::string name;
  };

  Error needs_history(const std::string& cause) const {
    return Error(is_shallow(git_) ? fmt::format("{}, or {}", cause, event_.full_history) : cause);
  }

  bool has_edits() const { return dirty_ && !repository_.tracked_changes()->empty(); }

  bool holds(const std::string& commit) const {
    if (commit.empty()) return false;
    if (commit == head_ || std::ranges::count(repository_.parents(head_), commit) > 0) return true;
    const auto shared = obtain_id(repository_, commit) ? merge_base(git_, head_, commit) : Failure{};
    return shared && *shared == commit;
  }

  bool is_behind(const std::string& tip) const { return fork_from(tip, "its target") == head_; }

  /// The remote's copy comes first, since a local branch may be behind it or hold work of its own.
  Result<std::string> branch_tip(const std::string& name) const {
    const auto theirs = remote_branch(repository_, name, event_.commit);
    if (!theirs) return Failure{theirs.error()};
    if (*theirs) return **theirs;
    if (auto local = repository_.resolve("refs/heads/" + name)) return local;
    return Failure{fmt::format("the branch {0} is not in this clone; run `git fetch {1} {0}`", name,
                               remote_name(git_).value_or("REMOTE"))};
  }

  std::string from_target() const {
    const auto tip = branch_tip(event_.branch);
    // Once the pull request is merged, the branch holds it, and only the event knows where that stood before.
    if (tip && !is_behind(*tip)) return diverged_from({*tip, event_.branch});
    const auto named = event_.commit.empty() ? tip : obtain_commit(repository_, event_.commit);
    if (!named) throw needs_history(named.error());
    return diverged_from({*named, "the pull request's target"});
  }

  Tip default_branch() const {
    if (const std::string& name = event_.default_branch; !name.empty()) {
      const auto tip = branch_tip(name);
      if (!tip) throw needs_history(tip.error());
      return {*tip, name};
    }
    // A clone remembers the default branch of the day on which it was made.
    if (in_ci()) {
      if (const auto tip = *remote_branch(repository_, "HEAD")) return {*tip, "the default branch"};
    }
    for (const auto& ref : default_branch_refs(git_)) {
      const std::string name = branch_name(ref);
      if (const auto tip = repository_.resolve(ref))
        return {ref.starts_with("refs/remotes/") ? *branch_tip(name) : *tip, name};
    }
    if (!is_shallow(git_)) throw Error("cannot tell which branch is the default; pass --base REV");
    const auto tip = remote_tip(git_, "HEAD");
    if (tip && *tip) return {*obtain_id(repository_, **tip), "the default branch"};
    throw needs_history(fmt::format("the default branch is not in this clone ({}); pass --base REV",
                                    tip ? "the remote names none" : tip.error()));
  }

  std::string fork_from(const std::string& tip, const std::string& name) const {
    const auto found = tip == head_ ? head_ : merge_base(git_, head_, tip);
    if (found) return *found;
    throw needs_history(
        fmt::format("found no commit that HEAD shares with {} ({}); pass --base REV", name, found.error()));
  }

  std::string diverged_from(const Tip& tip) const {
    if (auto commit = fork_from(tip.commit, tip.name); commit != head_) return commit;
    const auto parents = repository_.parents(head_);
    // Neither a stray file, such as a log, nor what an earlier step of a job edited may make HEAD its own
    // base.
    if (parents.empty() ? dirty_ : !in_ci() && has_edits()) return head_;
    if (parents.empty())
      throw Error("HEAD is the first commit, so there is nothing before it to compare with");
    const auto parent = obtain_id(repository_, parents.front());
    if (!parent) throw needs_history(parent.error());
    return *parent;
  }

  const git::Repository& repository_;
  git::Program git_;
  std::string head_;
  bool dirty_;
  Event event_;
};

bool is_clone_of(const git::Program& git, const std::string& repository) {
  const auto remote = repository.empty() ? std::nullopt : remote_name(git);
  const auto url = remote ? git.line({"config", fmt::format("remote.{}.url", *remote)}) : Failure{};
  return url && contains(replace_all(lower(*url), ":", "/") + ".git", "/" + lower(repository) + ".git");
}

}  // namespace

bool in_ci() {
  const auto value = process::environment_value("CI").value_or("false");
  return (lower(value) != "false" && value != "0") || process::environment_value("GITHUB_EVENT_NAME") ||
         process::environment_value("GITLAB_CI");
}

Event current_event(const git::Program& git, const std::string& head,
                    const std::vector<std::string>& parents) {
  const auto variable = [](const std::string& name) { return process::environment_value(name).value_or(""); };
  const auto file = variable("GITHUB_EVENT_PATH");
  Event event;
  try {
    event = read_event(variable, file.empty() ? "" : store::read_file(file, payload_limit), head, parents);
  } catch (const Error& error) {
    throw Error(fmt::format("cannot read the CI event ({})", error.what()));
  }
  const auto is_here = [&](const std::string& commit) {
    return !commit.empty() && (commit == head || git.resolve(commit));
  };
  const bool is_ours = event.heads.empty() || std::ranges::any_of(event.heads, is_here) ||
                       (event.proposal && (is_here(event.commit) || is_clone_of(git, event.repository)));
  return is_ours ? event : Event{};
}

std::optional<MissingChange> missing_change(const git::Repository& repository,
                                            const std::optional<std::string>& requested) {
  const auto head = in_ci() ? repository.resolve("HEAD") : Failure{};
  try {
    return head ? BaseFinder(repository, *head, true).missing_change(requested) : std::nullopt;
  } catch (const Error& error) {
    // An event that cannot be read is no obstacle to a user who has named the base.
    return requested ? std::nullopt : std::optional(MissingChange{error.what()});
  }
}

Result<std::string> resolve_base(const git::Repository& repository,
                                 const std::optional<std::string>& requested, bool dirty) try {
  if (requested) return obtain_commit(repository, *requested);
  const auto head = repository.resolve("HEAD");
  if (!head) return Failure{"the repository has no commit yet; make one"};
  return BaseFinder(repository, *head, dirty).find();
} catch (const Error& error) {
  return Failure{error.what()};
}

}  // namespace holdfast::workspace
