#include <algorithm>
#include <chrono>
#include <thread>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/workspace/base.hpp"

namespace holdfast::workspace {
namespace {

constexpr Seconds listing_time{60};
constexpr int fetch_attempts = 20;
constexpr std::chrono::milliseconds fetch_pause{250};

Result<std::string> required_remote(const git::Program& git) {
  const auto names = git.items({"remote"}, '\n');
  if (!names) return Failure{names.error()};
  if (names->empty()) return Failure{"the repository has no remote"};
  return std::ranges::count(*names, "origin") != 0 ? "origin" : names->front();
}

Result<std::string> fetch(const git::Program& git, const Result<std::string>& remote,
                          const std::vector<std::string>& commits, const git::Program::Words& options) {
  if (!remote) return Failure{remote.error()};
  git::Program::Words words{"-c",
                            "gc.auto=0",
                            "-c",
                            "maintenance.auto=false",
                            "fetch",
                            "--quiet",
                            "--no-tags",
                            "--no-recurse-submodules",
                            "--no-write-fetch-head"};
  words.insert(words.end(), options.begin(), options.end());
  words.insert(words.end(), {"--", *remote});
  words.insert(words.end(), commits.begin(), commits.end());

  // git does not wait for another job that is fetching into the same shallow clone.
  for (int attempt = 1;; ++attempt) {
    auto done = git.run(words);
    const bool collided = !done && (contains(done.error(), "shallow.lock") ||
                                    contains(done.error(), "shallow file has changed"));
    if (!collided) return done;
    if (attempt == fetch_attempts) {
      return Failure{fmt::format("{} is in the way; remove it if no other git is running",
                                 git.internal_path("shallow.lock").string())};
    }
    std::this_thread::sleep_for(fetch_pause);
  }
}

/// Given to a full clone, --depth would make it shallow.
const char* least_depth(const git::Program& git) { return is_shallow(git) ? "--depth=1" : "--no-depth"; }

}  // namespace

bool is_shallow(const git::Program& git) {
  const auto answer = git.line({"rev-parse", "--is-shallow-repository"});
  return answer && *answer == "true";
}

std::optional<std::string> remote_name(const git::Program& git) {
  const auto name = required_remote(git);
  return name ? std::optional(*name) : std::nullopt;
}

Result<std::optional<std::string>> remote_tip(const git::Program& git, const std::string& ref) {
  const auto remote = required_remote(git);
  if (!remote) return Failure{remote.error()};
  const auto lines = git.within(listing_time).items({"ls-remote", "--", *remote, ref, ref + "^{}"}, '\n');
  if (!lines) return Failure{lines.error()};
  // "^{}" marks the commit behind an annotated tag.
  for (const auto& wanted : {ref + "^{}", ref}) {
    for (const auto& line : *lines) {
      if (line.ends_with('\t' + wanted)) return std::optional(line.substr(0, line.find('\t')));
    }
  }
  return std::optional<std::string>();
}

Result<std::string> fetch_commit(const git::Program& git, const std::string& commit) {
  if (auto found = git.resolve(commit)) return found;
  if (auto done = fetch(git, required_remote(git), {commit}, {least_depth(git)}); !done) return done;
  return git.resolve(commit);
}

Result<std::string> fetch_whole(const git::Program& git, const std::string& remote,
                                const std::string& commit) {
  return fetch(git, remote, {commit}, {least_depth(git), "--no-filter"});
}

Result<std::string> deepen(const git::Program& git, const std::vector<std::string>& tips, int commits) {
  return fetch(git, required_remote(git), tips, {fmt::format("--deepen={}", commits)});
}

Result<std::string> merge_base(const git::Program& git, const std::string& one, const std::string& other) {
  std::string obstacle = "it is over 1000 commits back";
  for (const int more : {0, 50, 950}) {
    if (more != 0) {
      if (const auto done = deepen(git, {one, other}, more); !done) {
        obstacle = done.error();
        break;
      }
    }
    auto found = git.line({"merge-base", one, other});
    if (!is_shallow(git)) return found;
    // While a line of history is cut off above the commit found, a nearer one may lie behind the cut.
    if (found && (*found == one || *found == other ||
                  git.run({"rev-list", "--max-parents=0", one, other, "^" + *found})->empty()))
      return found;
  }
  return Failure{"it is not in this shallow clone: " + obstacle};
}

}  // namespace holdfast::workspace
