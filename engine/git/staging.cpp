// Uncommitted changes as the git program sees them: everything is staged in a private copy of the index,
// which is then compared with HEAD.

#include "engine/base/text.hpp"
#include "engine/git/program.hpp"
#include "engine/git/reader.hpp"
#include "engine/process/system.hpp"
#include "engine/store/files.hpp"

namespace holdfast::git {
namespace {

namespace fs = std::filesystem;

struct Status {
  bool has_changes = false;  ///< but for our own files
  std::string present{};     ///< paths to stage, each ended by NUL
  std::string missing{};
  std::vector<std::string> staged_own{};
  std::vector<std::string> nested{};  ///< submodules and other repositories that are not as committed
};

Status read_status(const Program& git, const PathTest& is_own) {
  Status status;
  const auto lines = git.items(
      {"status", "--porcelain=v1", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=none"},
      '\0');
  // Each is git's two letters, a blank and the path.
  for (const auto& line : *lines) {
    const std::string path = line.substr(3, line.size() - (line.ends_with('/') ? 4 : 3));
    const char in_index = line[0], on_disk = line[1];
    if (is_own(path)) {
      if (in_index != '?' && in_index != ' ') status.staged_own.push_back(path);
      continue;
    }
    status.has_changes = true;
    if (on_disk == ' ') continue;

    const auto file = fs::symlink_status(git.folder() / path);
    if (fs::is_directory(file) && fs::exists(git.folder() / path / ".git")) {
      status.nested.push_back(path);
      if (program_reader(git.folder() / path)->head().commit) status.present += path + '\0';
    } else if (!fs::exists(file) || fs::is_directory(file) || (on_disk == 'D' && in_index != 'U')) {
      status.missing += path + '\0';
    } else {
      status.present += path + '\0';
    }
  }
  return status;
}

Program with_own_index(const Program& user, const fs::path& scratch) {
  const auto index = scratch / "index";
  if (const auto original = user.internal_path("index"); fs::exists(original)) {
    fs::copy_file(original, index);
    // git reads a file afresh only if it is as new as the index, so a newer copy would hide a quick edit.
    fs::last_write_time(index, fs::last_write_time(original));
  }
  return user.with("GIT_INDEX_FILE", index);
}

/// Runs `git diff-index` with `options` over the changes. Their content is stored only if `with_content`.
std::string compare_with_head(const Program& user, const Status& status, Program::Words options,
                              bool with_content) {
  const store::TemporaryFolder scratch(process::scratch_folder());
  Program git = with_own_index(user, scratch.path());
  if (with_content) {
    store::write_file(scratch.path() / "objects/info/alternates", user.internal_path("objects").string());
    git = git.with("GIT_OBJECT_DIRECTORY", scratch.path() / "objects");
  }

  if (!status.missing.empty()) git.must({"update-index", "--force-remove", "-z", "--stdin"}, status.missing);
  if (!status.present.empty()) {
    Program::Words add{"-c", "core.safecrlf=false", "update-index", "--add", "--remove", "--replace"};
    if (!with_content) add.emplace_back("--info-only");
    add.insert(add.end(), {"-z", "--stdin"});
    git.must(add, status.present);
  }

  auto before = git.line({"rev-parse", "--quiet", "--verify", "HEAD"});
  if (!before) before = git.line({"hash-object", "-t", "tree", "/dev/null"});
  options.insert(options.begin(), {"diff-index", "--cached", "--ignore-submodules=none"});
  options.insert(options.end(), {*before, "--"});
  for (const auto& path : status.staged_own) options.push_back(":(exclude,literal)" + path);
  return *git.run(options);
}

/// `user` with a copy of its index in which no file that is there is marked as not to be looked at. None if
/// none is.
std::optional<Program> with_every_file_seen(const Program& user,
                                            std::optional<store::TemporaryFolder>& scratch) {
  std::string marked;
  const auto entries = user.items({"ls-files", "-v", "-z"}, '\0');
  for (const auto& entry : *entries) {
    // Lower case is --assume-unchanged. S is --skip-worktree, which a sparse checkout gives to absent files.
    const bool is_skipped = entry[0] == 'S' || entry[0] == 's';
    std::error_code ignored;
    if (is_skipped ? fs::exists(user.folder() / entry.substr(2), ignored) : entry[0] == 'h')
      marked += entry.substr(2) + '\0';
  }
  if (marked.empty()) return std::nullopt;
  const Program git = with_own_index(user, scratch.emplace(process::scratch_folder()).path());
  for (const char* option : {"--no-assume-unchanged", "--no-skip-worktree"})
    git.must({"update-index", option, "-z", "--stdin"}, marked);
  return git;
}

/// Calls `visit(git, status, prefix)` for the repository, and for each one inside it, that has changes.
template <typename Visit>
void for_each_changed(const fs::path& root, const std::string& prefix, const PathTest& is_own, Visit visit) {
  const Program user(prefix.empty() ? root : (root / prefix).parent_path());
  const auto is_own_here = [&](const std::string& path) { return is_own(prefix + path); };
  std::optional<store::TemporaryFolder> scratch;
  const Program git = with_every_file_seen(user, scratch).value_or(user);
  const auto status = read_status(git, is_own_here);
  if (!status.has_changes) return;
  visit(git, status, prefix);
  for (const auto& path : status.nested) for_each_changed(root, prefix + path + '/', is_own, visit);
}

}  // namespace

Entries staged_changes(const fs::path& root, const PathTest& is_own) {
  Entries changes;
  for_each_changed(
      root, "", is_own, [&](const Program& git, const Status& status, const std::string& prefix) {
        // Each change is ":OLDMODE NEWMODE OLDID NEWID LETTER\0PATH\0".
        const auto raw = compare_with_head(git, status, {"--raw", "-z", "--no-abbrev"}, false);
        const auto parts = split(raw, '\0');
        for (std::size_t i = 0; i + 1 < parts.size(); i += 2) {
          const auto fields = split(parts[i], ' ');
          const auto mode = static_cast<unsigned>(std::stoul(std::string(fields.at(1)), nullptr, 8));
          changes[prefix + std::string(parts[i + 1])] =
              mode == 0 ? Entry{} : Entry{mode, std::string(fields.at(3))};
        }
      });
  return changes;
}

std::string staged_patch(const fs::path& root, const PathTest& is_own) {
  std::string patch;
  for_each_changed(
      root, "", is_own, [&](const Program& git, const Status& status, const std::string& prefix) {
        patch += compare_with_head(
            git, status, {"--binary", "--full-index", "--src-prefix=a/" + prefix, "--dst-prefix=b/" + prefix},
            true);
      });
  return patch;
}

}  // namespace holdfast::git
