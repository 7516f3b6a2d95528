#include "engine/workspace/base.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/process/system.hpp"
#include "engine/store/files.hpp"
#include "engine/workspace/event.hpp"

namespace holdfast::workspace {
namespace {

/// GitHub caps a payload at 25 MB.
constexpr std::uint64_t payload_limit = std::uint64_t{64} << 20;
/// Each step of `REV~N` beyond a shallow clone's edge is one fetch.
constexpr int most_ancestor_steps = 20;

bool is_commit_id(std::string_view text) {
  return (text.size() == 40 || text.size() == 64) &&
         text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

Result<std::string> obtain_id(const git::Repository& repository, const std::string& id) {
  if (auto found = repository.resolve(id)) return found;
  const git::Program git(repository.root());
  auto fetched = fetch_commit(git, id);
  if (fetched) return fetched;
  return Failure{
      fmt::format("commit {} is not in this clone, and fetching it failed ({}); run `git fetch {}{} {}`",
                  short_commit(id), fetched.error(), is_shallow(git) ? "--depth=1 " : "",
                  remote_name(git).value_or("REMOTE"), id)};
}

/// `REV~N` and `REV^N`, which git cannot follow beyond a shallow clone's edge although the commits name their
/// parents. `mark` is the place of the last `~` or `^`.
Result<std::string> obtain_ancestor(const git::Repository& repository, const std::string& revision,
                                    std::size_t mark) {
  const auto digits = revision.substr(mark + 1);
  const Failure unknown{repository.resolve(revision).error()};
  if (digits.size() > 6 || digits.find_first_not_of("0123456789") != std::string::npos) return unknown;
  const int count = digits.empty() ? 1 : std::stoi(digits);
  const int steps = revision[mark] == '~' ? count : std::min(count, 1);
  const auto parent = static_cast<std::size_t>(revision[mark] == '~' ? 0 : count - 1);
  if (steps > most_ancestor_steps && is_shallow(git::Program(repository.root()))) {
    return Failure{
        fmt::format("{} is beyond this shallow clone; run `git fetch --deepen={}`", revision, steps)};
  }

  auto commit = obtain_commit(repository, revision.substr(0, mark));
  for (int step = 0; step < steps && commit; ++step) {
    const auto parents = repository.parents(*commit);
    if (parent >= parents.size()) return unknown;
    commit = obtain_id(repository, parents[parent]);
  }
  return commit;
}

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

  Base find() const {
    if (event_.rule == Event::Rule::default_branch) return from_default_branch();
    if (event_.rule == Event::Rule::target) return from_target();

    const auto commit = obtain_commit(repository_, event_.commit);
    if (commit) return {*commit, event_.source};
    // Any other reason to miss it must not lead to a nearer base, which would hide the push's earlier
    // commits.
    const bool rewritten = event_.forced || !is_shallow(git_) || contains(commit.error(), "not our ref");
    if (event_.rule != Event::Rule::previous_tip || !rewritten) throw needs_history(commit.error());
    auto base = from_default_branch();
    base.source += ", as the tip before the push is gone";
    return base;
  }

 private:
  Error needs_history(const std::string& cause) const {
    return Error(is_shallow(git_) ? fmt::format("{}, or {}", cause, event_.full_history) : cause);
  }

  /// The remote's copy comes first, since a local branch may be behind it or hold work of its own.
  Result<std::string> branch_tip(const std::string& name) const {
    const auto tracked =
        repository_.resolve(fmt::format("refs/remotes/{}/{}", remote_.value_or("origin"), name));
    return tracked ? tracked : obtain_commit(repository_, name);
  }

  Base from_target() const {
    const auto tip = branch_tip(event_.branch);
    if (tip) return diverged_from(*tip, event_.branch);
    const auto named = event_.commit.empty() ? tip : obtain_commit(repository_, event_.commit);
    if (!named) throw needs_history(named.error());
    return diverged_from(*named, "the pull request's target");
  }

  Base from_default_branch() const {
    if (!event_.default_branch.empty()) {
      if (const auto tip = branch_tip(event_.default_branch))
        return diverged_from(*tip, event_.default_branch);
    }
    for (const auto& name : default_branch_names(git_)) {
      if (const auto tip = repository_.resolve(name)) return diverged_from(*tip, name);
    }

    if (is_shallow(git_)) {
      const auto tip = remote_tip(git_, "HEAD");
      if (!tip)
        throw needs_history(
            fmt::format("the default branch is not in this clone ({}); pass --base REV", tip.error()));
      return diverged_from(*obtain_id(repository_, *tip), "the default branch");
    }
    const auto branches = *git_.items({"for-each-ref", "--format=%(refname:short)", "refs/heads"}, '\n');
    if (remote_ || branches.size() != 1)
      throw Error("cannot tell which branch is the default; pass --base REV");
    return diverged_from(*repository_.resolve(branches.front()), branches.front());
  }

  Base diverged_from(const std::string& tip, const std::string& name) const {
    const auto commit = tip == head_ ? head_ : merge_base(tip, name);
    if (commit != head_) return {commit, "the merge base with " + name};
    const auto parents = repository_.parents(head_);
    // A stray file, such as a log or a download, must not make HEAD its own base.
    if (dirty_ && (parents.empty() || !repository_.tracked_changes()->empty()))
      return {head_, "HEAD, without the uncommitted changes"};
    if (parents.empty())
      throw Error("HEAD is the first commit, so there is nothing before it to compare with");
    const auto parent = obtain_id(repository_, parents.front());
    if (!parent) throw needs_history(parent.error());
    return {*parent, "the commit before HEAD"};
  }

  std::string merge_base(const std::string& tip, const std::string& name) const {
    std::string obstacle = "it is over 1000 commits back";
    for (const int more : {0, 50, 950}) {
      if (more != 0) {
        if (const auto done = deepen(git_, {head_, tip}, more); !done) {
          obstacle = done.error();
          break;
        }
      }
      const auto found = git_.line({"merge-base", head_, tip});
      if (!is_shallow(git_)) {
        if (found) return *found;
        throw Error(fmt::format("found no commit that HEAD shares with {} ({}); pass --base REV", name,
                                found.error()));
      }
      // While a line of history is cut off above the commit found, a nearer one may lie behind the cut.
      if (found && (*found == head_ || *found == tip ||
                    git_.run({"rev-list", "--max-parents=0", head_, tip, "^" + *found})->empty())) {
        return *found;
      }
    }
    throw needs_history(fmt::format(
        "the merge base with {} is not in this shallow clone ({}); pass --base REV", name, obstacle));
  }

  const git::Repository& repository_;
  git::Program git_;
  std::optional<std::string> remote_ = remote_name(git_);
  std::string head_;
  bool dirty_;
  Event event_;
};

}  // namespace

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
    return commit == head ||
           git.run({"rev-parse", "--verify", "--quiet", "--end-of-options", commit + "^{commit}"});
  };
  return event.heads.empty() || std::ranges::any_of(event.heads, is_here) ? event : Event{};
}

Result<std::string> obtain_commit(const git::Repository& repository, const std::string& revision) {
  auto found = repository.resolve(revision);
  if (found || revision.empty() || revision.starts_with('-')) return found;
  if (is_commit_id(revision)) return obtain_id(repository, revision);
  if (const auto mark = revision.find_last_of("~^"); mark != std::string::npos) {
    return obtain_ancestor(repository, revision, mark);
  }

  const git::Program git(repository.root());
  const auto remote = remote_name(git);
  if (!remote) return found;
  if (auto tracked = repository.resolve(fmt::format("refs/remotes/{}/{}", *remote, revision))) return tracked;
  // Not only for a shallow clone: an earlier step's deepening may have completed it, without its branches.
  const auto tip =
      remote_tip(git, revision.starts_with(*remote + '/') ? revision.substr(remote->size() + 1) : revision);
  if (tip) return obtain_id(repository, *tip);
  return Failure{
      fmt::format("'{}' names no commit in this clone ({}); give a branch, a tag or a full "
                  "commit id that the remote has",
                  revision, tip.error())};
}

Result<Base> resolve_base(const git::Repository& repository, const std::optional<std::string>& requested,
                          bool dirty) {
  try {
    if (requested) return Base{*obtain_commit(repository, *requested), "--base " + *requested};
    const auto head = repository.resolve("HEAD");
    if (!head) return Failure{"the repository has no commit yet; make one"};
    return BaseFinder(repository, *head, dirty).find();
  } catch (const Error& error) {
    return Failure{error.what()};
  }
}

}  // namespace holdfast::workspace
