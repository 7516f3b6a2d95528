// Where a project's files come from.
#include "engine/store/files.hpp"

#include <set>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/gate/project/project.hpp"
#include "engine/git/program.hpp"

namespace holdfast::gate {

namespace fs = std::filesystem;

Files files_on_disk(const fs::path& root, store::Search search) {
  return {.read = [root](const std::string& path) -> std::optional<std::string> {
            if (!fs::exists(root / path)) return std::nullopt;
            return store::read_file(root / path, text_file_limit);
          },
          .glob =
              [root, search](const std::string& pattern) {
                std::vector<std::string> paths;
                for (const auto& path : store::glob_files(root, pattern, search))
                  paths.push_back(path.lexically_relative(root));
                return paths;
              },
          .ignored =
              [root] {
                // It fails outside a repository, where nothing is ignored.
                const auto paths = git::Program(top_of(root))
                                       .items({"-C", root, "ls-files", "-z", "--others", "--ignored",
                                               "--exclude-standard", "--directory", ":/"},
                                              '\0');
                return paths ? *paths : std::vector<std::string>{};
              }};
}

Files files_at_commit(const git::Repository& repository, const std::string& commit,
                      const std::string& prefix) {
  const auto from_top = [prefix](const std::string& path) {
    return fs::path(prefix + path).lexically_normal().string();
  };
  return {.read = [=](const std::string& path) { return repository.read(commit, from_top(path)); },
          .glob = [=](const std::string& pattern) -> std::vector<std::string> {
            // Listing a large commit is slow, and the usual pattern is a plain README.md.
            if (pattern.ends_with(".md") && repository.read(commit, from_top(pattern)))
              return {fs::path(pattern).lexically_normal()};
            std::vector<std::string> paths;
            std::set<std::string> real_paths;
            for (const auto& path : repository.with_aliases(commit, repository.files(commit))) {
              if (path_match(from_top(pattern), path) &&
                  real_paths.insert(repository.real_path(commit, path)).second)
                paths.push_back(fs::path(path).lexically_proximate(prefix.empty() ? "." : prefix));
            }
            return paths;
          }};
}

std::optional<fs::path> find_config(const fs::path& start) {
  for (fs::path folder = fs::absolute(start);; folder = folder.parent_path()) {
    const bool has_yml = fs::exists(folder / "holdfast.yml");
    const bool has_yaml = fs::exists(folder / "holdfast.yaml");
    if (has_yml && has_yaml)
      throw Error(
          fmt::format("{} holds both holdfast.yml and holdfast.yaml: remove one, or choose with --config",
                      folder.string()));
    if (has_yml || has_yaml) return folder / (has_yml ? "holdfast.yml" : "holdfast.yaml");
    if (folder == folder.parent_path()) return std::nullopt;
  }
}

fs::path top_of(const fs::path& root) {
  std::error_code ignored;
  for (fs::path folder = root; folder != folder.parent_path(); folder = folder.parent_path()) {
    if (fs::exists(folder / ".git", ignored)) return folder;
  }
  return root;
}

}  // namespace holdfast::gate
