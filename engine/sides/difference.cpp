#include "engine/sides/difference.hpp"

#include "engine/git/program.hpp"
#include "engine/store/files.hpp"

namespace holdfast::sides {

std::vector<std::string> Difference::paths(const git::OwnPaths& own) const {
  if (after.empty()) return repository.changed_since(before, own);
  return *git::Program(repository.root())
              .items({"diff-tree", "-r", "-z", "--name-only", before, after}, '\0');
}

std::vector<checks::ChangedFile> Difference::texts(const std::vector<std::string>& paths,
                                                   std::uint64_t largest) const {
  // A partial clone fetches each file that is read by itself, but all those of a diff together.
  const git::Program git(repository.root());
  if (paths.size() > 2 &&
      git.run({"config", "--get-regexp", R"(^(remote\..*\.promisor|extensions\.partialclone)$)"}))
    git.capture({"diff-tree", "-r", "--shortstat", before, after.empty() ? "HEAD" : after});

  std::vector<checks::ChangedFile> files;
  for (const auto& path : paths) {
    const auto file = repository.root() / path;
    checks::ChangedFile changed{.path = path};
    if (!after.empty()) {
      changed.after = repository.read(after, path).value_or("");
    } else if (std::filesystem::is_regular_file(file)) {
      if (std::filesystem::file_size(file) > largest) continue;
      changed.after = store::read_file(file, largest);
    }
    if (changed.after.find('\0') != std::string::npos) continue;
    changed.before = repository.read(before, path).value_or("");
    files.push_back(std::move(changed));
  }
  return files;
}

}  // namespace holdfast::sides
