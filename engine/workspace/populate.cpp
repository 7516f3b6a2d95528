#include <algorithm>
#include <fstream>
#include <map>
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

/// For each LFS file of the work tree, whether it holds its content or only a pointer to that.
std::map<std::string, bool> lfs_content_in(const git::Program& git) {
  constexpr std::string_view pointer = "version https://git-lfs.github.com/spec/";
  std::map<std::string, bool> has_content;
  const auto paths = git.items({"ls-files", "-z", "--", ":(attr:filter=lfs)"}, '\0');
  for (const auto& path : paths ? *paths : git::Program::Words{}) {
    std::ifstream file(git.folder() / path);
    std::string start(pointer.size(), '\0');
    if (file.is_open()) has_content[path] = !file.read(start.data(), std::ssize(start)) || start != pointer;
  }
  return has_content;
}

/// The source writes the files, since it has the filters and the credentials that LFS and partial clones
/// need.
void write_files(const git::Program& source, const git::Program& copy, const std::string& commit,
                 bool is_complete) {
  const auto writer =
      source.with("GIT_WORK_TREE", copy.folder()).with("GIT_INDEX_FILE", copy.folder() / ".git/index");
  const auto write = [&](const char* skips_lfs, git::Program::Words words, std::string_view input = {}) {
    words.insert(words.begin(),
                 {"-c", "core.fsmonitor=", "-c", "core.untrackedCache=false", "-c", "index.sparse=false"});
    if (is_complete) words.insert(words.begin(), {"-c", "core.sparseCheckout=false"});
    (skips_lfs == nullptr ? writer : writer.with("GIT_LFS_SKIP_SMUDGE", skips_lfs)).must(words, input);
  };
  const auto in_source = is_complete ? std::map<std::string, bool>{} : lfs_content_in(source);
  write(in_source.empty() ? nullptr : "1", {"read-tree", "--reset", "-u", "--no-recurse-submodules", commit});
  if (std::ranges::none_of(in_source, [](const auto& file) { return file.second; })) return;

  std::string wanted;
  for (const auto& [path, has_content] : lfs_content_in(copy)) {
    if (has_content || (in_source.contains(path) && !in_source.at(path))) continue;
    fs::remove(copy.folder() / path);
    wanted += path + '\0';
  }
  // Whatever the job's settings say of LFS, the user's tree has these.
  write("0",
        {"-c", "filter.lfs.process=git-lfs filter-process", "-c", "filter.lfs.required=true", "-c",
         "lfs.fetchinclude=", "-c", "lfs.fetchexclude=", "checkout-index", "--index", "-z", "--stdin"},
        wanted);
}

void populate_from(const git::Program& source, const std::string& commit, const Variation& variation,
                   const fs::path& destination) {
  fs::create_directories(destination);
  const git::Program copy(destination);
  make_repository(source, commit, copy);
  write_files(source, copy, commit, variation.is_complete);

  // Each item is "MODE ID STAGE\tPATH".
  constexpr std::string_view submodule = "160000 ";
  const auto entries = copy.items({"ls-files", "--stage", "-z"}, '\0');
  for (const auto& entry : *entries) {
    if (!entry.starts_with(submodule)) continue;
    const auto path = entry.substr(entry.find('\t') + 1);
    // It is outside a sparse checkout.
    if (!fs::exists(destination / path)) continue;
    const auto wanted = moved_by(variation.patch, entry.substr(submodule.size(), commit.size()));
    if (const auto inner = submodule_source(source, copy, path)) {
      if (const auto fetched = fetch_commit(*inner, wanted); !fetched) {
        throw Error(fmt::format("submodule {} lacks commit {}, and fetching it failed ({})", path,
                                short_commit(wanted), fetched.error()));
      }
      populate_from(*inner, wanted, variation, destination / path);
    } else if (std::error_code absent; !fs::is_empty(source.folder() / path, absent)) {
      // One that the user has left empty stays empty here too. This one they never had.
      const auto cloned = copy.run({"submodule", "--quiet", "update", "--init", "--recursive", "--", path});
      if (!cloned) throw Error(fmt::format("cannot clone submodule {} ({})", path, cloned.error()));
    }
  }
}

}  // namespace

std::string omissions_of(const fs::path& source) {
  const git::Program git(source);
  std::string omissions;
  for (const auto& [path, has_content] : lfs_content_in(git)) omissions += has_content ? "" : path + '\n';
  if (const auto sparse = git.line({"config", "--type=bool", "core.sparseCheckout"});
      sparse && *sparse == "true") {
    const auto patterns = git.run({"sparse-checkout", "list"});
    omissions += patterns ? *patterns : "";
  }
  for (const auto& [key, path] : settings(git, {"--file", ".gitmodules"}, R"(^submodule\..*\.path$)")) {
    const bool is_there = !contains(path, "..") && path != "." && fs::exists(source / path / ".git");
    omissions += is_there ? omissions_of(source / path) : path + '\n';
  }
  return omissions;
}

void populate(const fs::path& source, const std::string& commit, const Variation& variation,
              const fs::path& destination) {
  populate_from(git::Program(source), commit, variation, destination);
  const std::string& patch = variation.patch;
  if (patch.empty()) return;
  // Staging keeps a new file in the diff though it is ignored, but cannot reach into submodules.
  const git::Program copy(destination);
  if (copy.run({"apply", "--whitespace=nowarn", "--index"}, patch)) return;
  if (const auto applied = copy.run({"apply", "--whitespace=nowarn"}, patch); !applied) {
    throw Error(fmt::format("the patch does not apply ({})", applied.error()));
  }
}

}  // namespace holdfast::workspace
