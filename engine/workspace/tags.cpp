#include <set>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/workspace/base.hpp"

namespace holdfast::workspace {
namespace {

struct Tag {
  std::string name{};
  std::string commit{};
};

/// The highest version first. A shallow clone seldom has its tags, so there they are the remote's.
Result<std::vector<Tag>> tags_matching(const git::Program& git, const std::string& glob) {
  const auto remote = remote_name(git);
  // The suffix puts v2.0-rc1 before v2.0.
  const auto lines = git.items({"-c", "versionsort.suffix=-", "ls-remote", "--tags", "--sort=-v:refname",
                                "--", remote && is_shallow(git) ? *remote : "."},
                               '\n');
  if (!lines) return Failure{"the tags cannot be listed: " + lines.error()};
  std::vector<Tag> tags;
  for (const auto& line : *lines) {
    constexpr std::string_view start = "\trefs/tags/";
    // An annotated tag has a second line, for the commit behind it.
    std::string name = replace_all(line.substr(line.find(start) + start.size()), "^{}", "");
    if (glob_match(glob, name)) tags.push_back({std::move(name), line.substr(0, line.find(start))});
  }
  return tags;
}

}  // namespace

Result<std::string> newest_tag(const git::Repository& repository, const std::string& glob) {
  const git::Program git(repository.root());
  const auto head = repository.resolve("HEAD");
  const auto tags = tags_matching(git, glob);
  if (!head || !tags) return Failure{head ? tags.error() : head.error()};
  // Against its own tag, a commit could never have drifted.
  const bool passes_over_head = repository.tracked_changes()->empty();
  for (const int more : {0, 50, 950, 9000}) {
    if (tags->empty() || (more > 0 && (!is_shallow(git) || !deepen(git, {*head}, more)))) break;
    const auto commits = *git.items({"rev-list", *head}, '\n');
    const std::set<std::string_view> behind(commits.begin() + (passes_over_head ? 1 : 0), commits.end());
    for (const auto& tag : *tags) {
      if (behind.contains(tag.commit)) return tag.name;
    }
  }
  for (const auto& tag : *tags) {
    if (tag.commit == *head) return tag.name;
  }
  return Failure{fmt::format("no tag behind HEAD matches '{}'; make one, or run `git fetch --tags`", glob)};
}

}  // namespace holdfast::workspace
