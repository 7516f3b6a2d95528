#include <algorithm>
#include <chrono>
#include <thread>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/workspace/base.hpp"

namespace holdfast::workspace {
namespace {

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

Result<std::string> remote_tip(const git::Program& git, const std::string& name) {
  const auto remote = required_remote(git);
  if (!remote) return Failure{remote.error()};
  const auto lines = git.items({"ls-remote", "--", *remote, name, name + "^{}"}, '\n');
  if (!lines) return Failure{lines.error()};
  // In git's own order of preference. "^{}" marks the commit behind an annotated tag.
  for (const auto& ref :
       {name + "^{}", name, "refs/tags/" + name + "^{}", "refs/tags/" + name, "refs/heads/" + name}) {
    for (const auto& line : *lines) {
      if (line.ends_with('\t' + ref)) return line.substr(0, line.find('\t'));
    }
  }
  return Failure{fmt::format("{} has no branch or tag of that name", *remote)};
}

Result<std::string> fetch_commit(const git::Program& git, const std::string& commit) {
  const auto present = [&] { return git.line({"rev-parse", "--verify", commit + "^{commit}"}); };
  if (auto found = present()) return found;
  if (auto done = fetch(git, required_remote(git), {commit}, {least_depth(git)}); !done) return done;
  return present();
}

Result<std::string> fetch_whole(const git::Program& git, const std::string& remote,
                                const std::string& commit) {
  return fetch(git, remote, {commit}, {least_depth(git), "--no-filter"});
}

Result<std::string> deepen(const git::Program& git, const std::vector<std::string>& tips, int commits) {
  return fetch(git, required_remote(git), tips, {fmt::format("--deepen={}", commits)});
}

}  // namespace holdfast::workspace
