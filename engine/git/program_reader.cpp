// The repository as the git program sees it. For uncommitted changes, everything is staged in a private copy
// of the index, which is then compared with HEAD.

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

enum class Form { raw, patch };

/// What `git diff-index` prints for the changes of the repository at `prefix`.
std::string compare_with_head(const Program& user, const Status& status, const std::string& prefix,
                              Form form) {
  const store::TemporaryFolder scratch(process::scratch_folder());
  Program git = with_own_index(user, scratch.path());
  if (form == Form::patch) {
    store::write_file(scratch.path() / "objects/info/alternates", user.internal_path("objects").string());
    git = git.with("GIT_OBJECT_DIRECTORY", scratch.path() / "objects");
  }

  if (!status.missing.empty()) git.must({"update-index", "--force-remove", "-z", "--stdin"}, status.missing);
  if (!status.present.empty()) {
    Program::Words add{"-c", "core.safecrlf=false", "update-index", "--add", "--remove", "--replace"};
    if (form == Form::raw) add.emplace_back("--info-only");
    add.insert(add.end(), {"-z", "--stdin"});
    git.must(add, status.present);
  }

  auto before = git.line({"rev-parse", "--quiet", "--verify", "HEAD"});
  if (!before) before = git.line({"hash-object", "-t", "tree", "/dev/null"});
  Program::Words options{"diff-index", "--cached", "--ignore-submodules=none"};
  if (form == Form::raw) options.insert(options.end(), {"--raw", "-z", "--no-abbrev"});
  if (form == Form::patch)
    options.insert(options.end(),
                   {"--binary", "--full-index", "--src-prefix=a/" + prefix, "--dst-prefix=b/" + prefix});
  options.insert(options.end(), {*before, "--"});
  for (const auto& path : status.staged_own) options.push_back(":(exclude,literal)" + path);
  return *git.run(options);
}

/// `user` with a copy of its index in which no file that is there is marked as not to be looked at.
Program with_every_file_seen(const Program& user, std::optional<store::TemporaryFolder>& scratch) {
  std::string marked;
  const auto entries = user.items({"ls-files", "-v", "-z"}, '\0');
  for (const auto& entry : *entries) {
    // Lower case is --assume-unchanged. S is --skip-worktree, which a sparse checkout gives to absent files.
    const bool is_skipped = entry[0] == 'S' || entry[0] == 's';
    std::error_code ignored;
    if (is_skipped ? fs::exists(user.folder() / entry.substr(2), ignored) : entry[0] == 'h')
      marked += entry.substr(2) + '\0';
  }
  if (marked.empty()) return user;
  Program git = with_own_index(user, scratch.emplace(process::scratch_folder()).path());
  for (const char* option : {"--no-assume-unchanged", "--no-skip-worktree"})
    git.must({"update-index", option, "-z", "--stdin"}, marked);
  return git;
}

/// By its prefix, the diff of each repository that has changes: the one at `root`, and those inside it.
std::map<std::string, std::string> diffs(const fs::path& root, const PathTest& is_own, Form form,
                                         const std::string& prefix = "") {
  std::optional<store::TemporaryFolder> scratch;
  const Program git =
      with_every_file_seen(Program(prefix.empty() ? root : (root / prefix).parent_path()), scratch);
  const auto status = read_status(git, [&](const std::string& path) { return is_own(prefix + path); });
  if (!status.has_changes) return {};
  std::map<std::string, std::string> found{{prefix, compare_with_head(git, status, prefix, form)}};
  for (const auto& path : status.nested) found.merge(diffs(root, is_own, form, prefix + path + '/'));
  return found;
}

Entry entry_from(std::string_view octal_mode, std::string_view id) {
  const auto mode = static_cast<unsigned>(std::stoul(std::string(octal_mode), nullptr, 8));
  return {mode, std::string(mode == 0 ? "" : id)};
}

class ProgramReader : public Reader {
 public:
  explicit ProgramReader(const fs::path& root) : git_(root) {}

  GitState head() const override {
    GitState head;
    if (auto branch = *git_.line({"branch", "--show-current"}); !branch.empty()) head.branch = branch;
    // Only a branch that does not exist yet has no commit. One whose commit is lost is an error.
    if (git_.run({"rev-parse", "--quiet", "--verify", "HEAD"})) head.commit = resolve("HEAD");
    return head;
  }

  std::string resolve(const std::string& revision) const override { return *git_.resolve(revision); }

  Entries tree(const std::string& commit) const override { return list({"ls-tree", "-rz", commit}); }

  Entry entry(const std::string& commit, const std::string& path) const override {
    return list({"--literal-pathspecs", "ls-tree", "-rz", commit, "--", path})[path];
  }

  std::string object(const std::string& type, const std::string& id) const override {
    return *git_.run({"cat-file", type, id});
  }

  bool tracks(const std::string& path) const override {
    const auto listed = git_.run({"--literal-pathspecs", "ls-files", "-z", "--", path});
    return listed->starts_with(path + '\0');
  }

  Entries uncommitted(const PathTest& is_own) const override {
    Entries changes;
    for (const auto& [prefix, raw] : diffs(git_.folder(), is_own, Form::raw)) {
      // Each change is ":OLDMODE NEWMODE OLDID NEWID LETTER\0PATH\0".
      const auto parts = split(raw, '\0');
      for (std::size_t i = 0; i + 1 < parts.size(); i += 2) {
        const auto fields = split(parts[i], ' ');
        changes[prefix + std::string(parts[i + 1])] = entry_from(fields.at(1), fields.at(3));
      }
    }
    return changes;
  }

 private:
  /// Reads "MODE TYPE ID\tPATH".
  Entries list(const Program::Words& arguments) const {
    Entries entries;
    const auto lines = git_.items(arguments, '\0');
    for (const auto& line : *lines) {
      const auto tab = line.find('\t');
      const auto fields = split(std::string_view(line).substr(0, tab), ' ');
      entries[line.substr(tab + 1)] = entry_from(fields.at(0), fields.at(2));
    }
    return entries;
  }

  Program git_;
};

}  // namespace

std::unique_ptr<Reader> program_reader(const fs::path& root) { return std::make_unique<ProgramReader>(root); }

std::string staged_patch(const fs::path& root, const PathTest& is_own) {
  std::string patch;
  for (const auto& [prefix, diff] : diffs(root, is_own, Form::patch)) patch += diff;
  return patch;
}

}  // namespace holdfast::git
