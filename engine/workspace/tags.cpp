#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/workspace/base.hpp"

namespace holdfast::workspace {

Result<std::string> newest_tag(const git::Program& git, const std::string& glob) {
  // The suffix puts v2.0-rc1 before v2.0.
  git::Program::Words words{"-c", "versionsort.suffix=-"};
  const auto remote = remote_name(git);
  if (remote && is_shallow(git)) {
    words.insert(words.end(), {"ls-remote", "--tags", "--refs", "--sort=-v:refname", "--", *remote});
  } else {
    words.insert(words.end(), {"for-each-ref", "--merged=HEAD", "--sort=-v:refname", "refs/tags"});
  }
  const auto lines = git.items(words, '\n');
  if (!lines) return Failure{"the tags cannot be listed: " + lines.error()};
  for (const auto& line : *lines) {
    constexpr std::string_view start = "\trefs/tags/";
    if (std::string tag = line.substr(line.find(start) + start.size()); glob_match(glob, tag)) return tag;
  }
  return Failure{fmt::format("no tag before HEAD matches '{}'; make one, or run `git fetch --tags`", glob)};
}

}  // namespace holdfast::workspace
