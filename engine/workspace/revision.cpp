// From a revision, as a user or an event gives it, to a commit that is in this clone.
#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/store/files.hpp"
#include "engine/workspace/base.hpp"

namespace holdfast::workspace {
namespace {

/// Each step of `REV~N` beyond a shallow clone's edge is one fetch.
constexpr int most_ancestor_steps = 20;

/// `REV~N` and `REV^N`, which git cannot follow beyond a shallow clone's edge although the commits name their
/// parents. `mark` is the place of the last `~` or `^`.
Result<std::string> obtain_ancestor(const git::Repository& repository, const std::string& revision,
                                    std::size_t mark) {
  auto commit = obtain_commit(repository, revision.substr(0, mark));
  if (!commit) return commit;
  if (auto found = repository.resolve(*commit + revision.substr(mark))) return found;
  const auto digits = revision.substr(mark + 1);
  const Failure unknown{fmt::format("'{}' names no commit in this repository", revision)};
  if (digits.size() > 6 || digits.find_first_not_of("0123456789") != std::string::npos) return unknown;
  const int count = digits.empty() ? 1 : std::stoi(digits);
  const int steps = revision[mark] == '~' ? count : std::min(count, 1);
  const auto parent = static_cast<std::size_t>(revision[mark] == '~' ? 0 : count - 1);
  if (steps > most_ancestor_steps && is_shallow(git::Program(repository.root()))) {
    return Failure{
        fmt::format("{} is beyond this shallow clone; run `git fetch --deepen={}`", revision, steps)};
  }
  for (int step = 0; step < steps && commit; ++step) {
    const auto parents = repository.parents(*commit);
    if (parent >= parents.size()) return unknown;
    commit = obtain_id(repository, parents[parent]);
  }
  return commit;
}

/// Whether the fetch or clone that brought this job's commit brought `tip` of that branch too.
bool came_with_last_fetch(const git::Program& git, const std::string& branch, const std::string& tip) {
  const auto file = git.internal_path("FETCH_HEAD");
  if (!std::filesystem::exists(file)) return true;
  const std::string fetched = store::read_file(file, 64 << 20);
  return std::ranges::any_of(split_lines(fetched), [&](std::string_view line) {
    return line.starts_with(tip) && (branch == "HEAD" || contains(line, "\tbranch '" + branch + "' of "));
  });
}

Result<std::string> obtain_name(const git::Repository& repository, const std::string& name) {
  const git::Program git(repository.root());
  const std::string remote = remote_name(git).value_or("");
  std::string branch = name;
  for (const auto& start : {"refs/remotes/" + remote + "/", "remotes/" + remote + "/", remote + "/"}) {
    if (name.starts_with(start)) branch = name.substr(start.size());
  }
  auto local = repository.resolve("refs/heads/" + name);
  if (local && !in_ci()) return local;
  const auto theirs = remote_branch(repository, name == remote ? "HEAD" : branch);
  if (theirs && *theirs) return **theirs;
  if (local) return local;
  if (!theirs) return Failure{theirs.error()};
  if (auto found = repository.resolve(name); found || remote.empty()) return found;

  // Not only for a shallow clone: an earlier step's deepening may have completed it, without its branches.
  std::string cause = remote + " has no branch or tag of that name";
  for (const auto& ref : {"refs/heads/" + branch, "refs/tags/" + name, branch}) {
    const auto tip = remote_tip(git, ref);
    if (tip && *tip) return obtain_id(repository, **tip);
    if (tip) continue;
    cause = tip.error();
    break;
  }
  return Failure{
      fmt::format("'{}' names no commit in this clone ({}); give a branch, a tag or a full "
                  "commit id that the remote has",
                  name, cause)};
}

}  // namespace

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

Result<std::optional<std::string>> remote_branch(const git::Repository& repository, const std::string& name,
                                                 const std::string& known) {
  using Tip = std::optional<std::string>;
  const git::Program git(repository.root());
  const auto remote = remote_name(git);
  if (!remote) return Tip();
  const auto tracked = repository.resolve(fmt::format("refs/remotes/{}/{}", *remote, name));
  if (!in_ci()) return tracked ? Tip(*tracked) : Tip();

  const auto now = remote_tip(git, name == "HEAD" ? name : "refs/heads/" + name);
  if (now && !*now) return Tip();
  if (now) {
    const auto tip = obtain_id(repository, **now);
    if (!tip) return Failure{tip.error()};
    return Tip(*tip);
  }
  if (!tracked) return Tip();
  if (came_with_last_fetch(git, name, *tracked) ||
      (!known.empty() && git.run({"merge-base", "--is-ancestor", known, *tracked})))
    return Tip(*tracked);
  return Failure{fmt::format(
      "{0}/{1} may be left from an earlier job, and {0} cannot be asked ({2}); run `git fetch {0} {1}`",
      *remote, name, now.error())};
}

Result<std::string> obtain_commit(const git::Repository& repository, const std::string& revision) {
  if (is_hex_id(revision, 40)) return obtain_id(repository, revision);
  const bool is_local = revision.empty() || revision.starts_with('-') || revision.starts_with('^') ||
                        revision == "HEAD" || contains(revision, "@{") || contains(revision, ":");
  if (is_local) return repository.resolve(revision);
  const auto mark = revision.find_last_of("~^");
  return mark != std::string::npos ? obtain_ancestor(repository, revision, mark)
                                   : obtain_name(repository, revision);
}

Result<std::string> newest_tag(const git::Repository& repository, const std::string& glob) {
  const git::Program git(repository.root());
  auto head = repository.resolve("HEAD");
  if (!head) return head;
  // A shallow clone seldom has its tags, so there they are the remote's. The suffix puts v2.0-rc1 before
  // v2.0.
  const auto remote = remote_name(git);
  const auto lines = git.items({"-c", "versionsort.suffix=-", "ls-remote", "--tags", "--sort=-v:refname",
                                "--", remote && is_shallow(git) ? *remote : "."},
                               '\n');
  if (!lines) return Failure{"the tags cannot be listed: " + lines.error()};
  std::vector<std::pair<std::string, std::string>> tags;  // names and commits, the highest version first
  for (const auto& line : *lines) {
    constexpr std::string_view start = "\trefs/tags/";
    // An annotated tag has a second line, for the commit behind it.
    const std::string name = replace_all(line.substr(line.find(start) + start.size()), "^{}", "");
    if (glob_match(glob, name)) tags.emplace_back(name, line.substr(0, line.find(start)));
  }

  // Against its own tag, a commit could never have drifted.
  const bool passes_over_head = repository.tracked_changes()->empty();
  for (const int more : {0, 50, 950, 9000}) {
    if (tags.empty() || (more > 0 && (!is_shallow(git) || !deepen(git, {*head}, more)))) break;
    const auto commits = *git.items({"rev-list", *head}, '\n');
    const std::set<std::string_view> behind(commits.begin() + (passes_over_head ? 1 : 0), commits.end());
    for (const auto& [name, commit] : tags) {
      if (behind.contains(commit)) return name;
    }
  }
  for (const auto& [name, commit] : tags) {
    if (commit == *head) return name;
  }
  return Failure{fmt::format("no tag behind HEAD matches '{}'; make one, or run `git fetch --tags`", glob)};
}

}  // namespace holdfast::workspace
