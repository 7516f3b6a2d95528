#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/bisect/bisection.hpp"
#include "engine/git/program.hpp"
#include "engine/workspace/base.hpp"

namespace holdfast::bisect {
namespace {

constexpr std::string_view too_shallow =
    "this shallow clone lacks some of the history between --good and --bad; run `git fetch --unshallow`";

std::string end_of_range(const git::Repository& repository, std::string_view option,
                         const std::string& revision) {
  const auto commit = workspace::obtain_commit(repository, revision);
  if (!commit) throw Error(fmt::format("{}: {}", option, commit.error()));
  return *commit;
}

void require_ancestor(const git::Program& git, const std::string& good, const std::string& bad) {
  if (good == bad) throw Error("--good and --bad are the same commit, " + short_commit(good));
  const auto shared = git.line({"merge-base", good, bad});
  if (shared && *shared == good) return;
  if (shared && *shared == bad) throw Error("--good is newer than --bad; are they the wrong way round?");
  if (workspace::is_shallow(git)) throw Error(std::string(too_shallow));
  throw Error("--good is not an ancestor of --bad" +
              (shared ? "; their last common commit is: --good " + short_commit(*shared) : ""));
}

}  // namespace

History read_range(const git::Repository& repository, const std::string& good, const std::string& bad) {
  const auto first = end_of_range(repository, "--good", good);
  const auto last = end_of_range(repository, "--bad", bad);
  const git::Program git(repository.root());
  require_ancestor(git, first, last);

  const auto lines =
      git.items({"rev-list", "--topo-order", "--reverse", "--parents", last, "^" + first, "--"}, '\n');
  if (lines->size() > commit_limit) {
    throw Error(
        fmt::format("there are {} commits between --good and --bad, and the limit is {}; give a newer --good",
                    lines->size(), commit_limit));
  }
  std::vector<Commit> commits;
  for (const auto& line : *lines) {
    const auto ids = split(line, ' ');
    const auto& commit =
        commits.emplace_back(Commit{.id = std::string(ids.front()), .parents = {ids.begin() + 1, ids.end()}});
    // At a shallow clone's edge, one commit would take the blame for all that lie behind it.
    if (commit.parents.empty() && !repository.parents(commit.id).empty())
      throw Error(std::string(too_shallow));
  }
  return {first, commits};
}

}  // namespace holdfast::bisect
