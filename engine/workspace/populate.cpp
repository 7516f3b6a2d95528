#include <optional>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/store/files.hpp"
#include "engine/workspace/base.hpp"
#include "engine/workspace/checkout.hpp"
#include <holdfast/base/provenance.hpp>

namespace holdfast::workspace {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t sha256_digits = 64;

/// The settings that a `git config -z --get-regexp` finds.
std::vector<std::pair<std::string, std::string>> settings(const git::Program& git, git::Program::Words where,
                                                          const std::string& pattern) {
  where.insert(where.begin(), "config");
  where.insert(where.end(), {"-z", "--get-regexp", pattern});
  std::vector<std::pair<std::string, std::string>> found;
  if (const auto items = git.items(where, '\0')) {
    for (const auto& item : *items) {
      const auto end = item.find('\n');
      found.emplace_back(item.substr(0, end), end == std::string::npos ? "true" : item.substr(end + 1));
    }
  }
  return found;
}

/// A CI job's token must not end up in a cache that outlives it.
std::string without_credentials(std::string url) {
  if (!url.starts_with("http://") && !url.starts_with("https://")) return url;
  const auto host = url.find("//") + 2;
  const auto at = url.rfind('@', url.find('/', host));
  return at == std::string::npos ? url : url.erase(host, at + 1 - host);
}

/// Enough of a repository for `git describe`, `git status` and `git submodule update` in a build script.
void make_repository(const git::Program& source, const std::string& commit, const git::Program& copy) {
  copy.with("GIT_DEFAULT_HASH", commit.size() == sha256_digits ? "sha256" : "sha1")
      .with("GIT_DEFAULT_REF_FORMAT", "files")
      .must({"init", "--quiet", "--template="});
  const auto objects = source.internal_path("objects");
  const auto from = objects.parent_path();
  const auto to = copy.folder() / ".git";
  store::write_file(to / "objects/info/alternates", objects.string() + '\n');
  store::write_file(to / "HEAD", commit + '\n');
  store::write_file(to / "packed-refs",
                    *source.run({"for-each-ref", "--format=%(objectname) %(refname)", "refs/tags"}));
  fs::create_directory(to / "info");
  for (const char* name : {"shallow", "info/exclude", "info/attributes"}) {
    if (fs::exists(from / name)) fs::copy_file(from / name, to / name);
  }

  for (const auto& [key, value] : settings(source, {"--local"}, R"(^(filter\.|core\.(autocrlf|eol)$))")) {
    copy.must({"config", key, value});
  }
  if (fs::exists(from / "lfs")) copy.must({"config", "lfs.storage", from / "lfs"});
  if (const auto remote = remote_name(source)) {
    const auto url = source.line({"config", fmt::format("remote.{}.url", *remote)});
    if (url) copy.must({"config", "remote.origin.url", without_credentials(*url)});
  }
}

/// The commit that `patch` moves a submodule to, or else `commit`.
std::string moved_by(const std::string& patch, const std::string& commit) {
  const auto lines = fmt::format("\n-Subproject commit {}\n+Subproject commit ", commit);
  const auto at = patch.find(lines);
  return at == std::string::npos ? commit : patch.substr(at + lines.size(), commit.size());
}

/// Where the user's clone keeps a submodule, even one that has since been moved or removed.
std::optional<git::Program> submodule_source(const git::Program& source, const git::Program& copy,
                                             const std::string& path) {
  if (fs::exists(source.folder() / path / ".git")) return git::Program(source.folder() / path);
  for (const auto& [key, value] : settings(copy, {"--file", ".gitmodules"}, R"(^submodule\..*\.path$)")) {
    const auto name = key.substr(key.find('.') + 1, key.rfind('.') - key.find('.') - 1);
    if (value != path || contains(name, "..")) continue;
    const auto kept = source.internal_path("modules/" + name);
    if (fs::exists(kept / "HEAD")) return git::Program(kept).with("GIT_WORK_TREE", kept);
  }
  return std::nullopt;
}

void populate_from(const git::Program& source, const std::string& commit, const std::string& patch,
                   const fs::path& destination) {
  fs::create_directories(destination);
  const git::Program copy(destination);
  make_repository(source, commit, copy);
  // The source writes the files, since it has the filters and the credentials that LFS and partial clones
  // need.
  source.with("GIT_WORK_TREE", destination)
      .with("GIT_INDEX_FILE", destination / ".git/index")
      .must({"-c", "core.sparseCheckout=false", "-c", "core.fsmonitor=", "-c", "core.untrackedCache=false",
             "read-tree", "--reset", "-u", "--no-recurse-submodules", commit});

  // Each item is "MODE ID STAGE\tPATH".
  constexpr std::string_view submodule = "160000 ";
  const auto entries = copy.items({"ls-files", "--stage", "-z"}, '\0');
  for (const auto& entry : *entries) {
    if (!entry.starts_with(submodule)) continue;
    const auto path = entry.substr(entry.find('\t') + 1);
    const auto wanted = moved_by(patch, entry.substr(submodule.size(), commit.size()));
    if (const auto inner = submodule_source(source, copy, path)) {
      if (const auto fetched = fetch_commit(*inner, wanted); !fetched) {
        throw Error(fmt::format("submodule {} lacks commit {}, and fetching it failed ({})", path,
                                short_commit(wanted), fetched.error()));
      }
      populate_from(*inner, wanted, patch, destination / path);
    } else if (std::error_code absent; !fs::is_empty(source.folder() / path, absent)) {
      // One that the user has left empty stays empty here too. This one they never had.
      const auto cloned = copy.run({"submodule", "--quiet", "update", "--init", "--recursive", "--", path});
      if (!cloned) throw Error(fmt::format("cannot clone submodule {} ({})", path, cloned.error()));
    }
  }
}

}  // namespace

void populate(const fs::path& source, const std::string& commit, const std::string& patch,
              const fs::path& destination) {
  populate_from(git::Program(source), commit, patch, destination);
  if (patch.empty()) return;
  // Staging keeps a new file in the diff though it is ignored, but cannot reach into submodules.
  const git::Program copy(destination);
  if (copy.run({"apply", "--whitespace=nowarn", "--index"}, patch)) return;
  if (const auto applied = copy.run({"apply", "--whitespace=nowarn"}, patch); !applied) {
    throw Error(fmt::format("the patch does not apply ({})", applied.error()));
  }
}

}  // namespace holdfast::workspace
