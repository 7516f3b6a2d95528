#include <set>

#include "engine/base/libgit2.hpp"
#include "engine/base/text.hpp"
#include "engine/git/reader.hpp"
#include "engine/process/system.hpp"
#include "engine/store/files.hpp"

namespace holdfast::git {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t ignore_file_limit = 16 << 20;

std::string hex(const git_oid* id) { return git_oid_tostr_s(id); }

Entry entry_of(const git_tree_entry* entry) {
  return {static_cast<unsigned>(git_tree_entry_filemode(entry)), hex(git_tree_entry_id(entry))};
}

void leave_to_git_if(bool condition) {
  if (condition) throw Error("libgit2 may not see this work tree as git does");
}

class LibraryReader : public Reader {
 public:
  explicit LibraryReader(const fs::path& root)
      : root_(root),
        repository_(acquire(git_repository_free, git_repository_open_ext, root.c_str(),
                            unsigned{GIT_REPOSITORY_OPEN_NO_SEARCH}, nullptr)) {
    leave_to_git_if(git_repository_is_bare(repository_.get()) != 0);
  }

  GitState head() const override {
    GitState head;
    const auto reference = acquire(git_reference_free, git_reference_lookup, repository_.get(), "HEAD");
    if (const char* target = git_reference_symbolic_target(reference.get())) {
      constexpr std::string_view branches = "refs/heads/";
      leave_to_git_if(!std::string_view(target).starts_with(branches));
      head.branch = target + branches.size();
    }
    if (git_repository_head_unborn(repository_.get()) != 1) head.commit = resolve("HEAD");
    return head;
  }

  std::string resolve(const std::string& revision) const override {
    const auto named = lookup(revision);
    return hex(
        git_object_id(acquire(git_object_free, git_object_peel, named.get(), GIT_OBJECT_COMMIT).get()));
  }

  Entries tree(const std::string& commit) const override {
    Entries entries;
    const auto add = [](const char* folder, const git_tree_entry* entry, void* into) {
      if (git_tree_entry_type(entry) != GIT_OBJECT_TREE) {
        static_cast<Entries*>(into)->emplace(std::string(folder) + git_tree_entry_name(entry),
                                             entry_of(entry));
      }
      return 0;
    };
    require(git_tree_walk(tree_of(commit).get(), GIT_TREEWALK_PRE, add, &entries));
    return entries;
  }

  Entry entry(const std::string& commit, const std::string& path) const override {
    return entry_in(tree_of(commit).get(), path);
  }

  std::string object(const std::string& /*type*/, const std::string& id) const override {
    const auto database = acquire(git_odb_free, git_repository_odb, repository_.get());
    const auto found = lookup(id);
    const auto raw = acquire(git_odb_object_free, git_odb_read, database.get(), git_object_id(found.get()));
    return {static_cast<const char*>(git_odb_object_data(raw.get())), git_odb_object_size(raw.get())};
  }

  bool tracks(const std::string& path) const override {
    return git_index_find(nullptr, current_index().get(), path.c_str()) == 0;
  }

  Entries uncommitted(const PathTest& is_own) const override {
    const auto index = ordinary_index();
    const auto commit = head().commit;
    const auto committed = commit ? tree_of(*commit) : Owned<git_tree>(nullptr, git_tree_free);

    git_diff_options options;
    require(git_diff_options_init(&options, GIT_DIFF_OPTIONS_VERSION));
    options.flags = GIT_DIFF_INCLUDE_TYPECHANGE | GIT_DIFF_INCLUDE_UNTRACKED | GIT_DIFF_INCLUDE_IGNORED |
                    GIT_DIFF_RECURSE_UNTRACKED_DIRS | GIT_DIFF_INCLUDE_UNREADABLE;
    const auto staged = acquire(git_diff_free, git_diff_tree_to_index, repository_.get(), committed.get(),
                                index.get(), &options);
    const auto unstaged =
        acquire(git_diff_free, git_diff_index_to_workdir, repository_.get(), index.get(), &options);

    Entries changes;
    std::set<fs::path> folders_seen;
    for (git_diff* diff : {staged.get(), unstaged.get()}) {
      for (std::size_t i = 0; i < git_diff_num_deltas(diff); ++i) {
        const git_diff_delta& delta = *git_diff_get_delta(diff, i);
        const git_diff_file& file = delta.new_file;
        if (is_own(file.path)) continue;
        if (delta.status == GIT_DELTA_IGNORED) {
          leave_to_git_if(below_negated_pattern(file.path, folders_seen) || holds_repository(file.path));
        } else if (delta.status == GIT_DELTA_DELETED) {
          changes[file.path] = {};
        } else {
          changes[file.path] = {file.mode, diff == staged.get() ? hex(&file.id) : hash_on_disk(file)};
        }
      }
    }
    std::erase_if(changes, [&](const auto& change) {
      return change.second == entry_in(committed.get(), change.first);
    });
    return changes;
  }

 private:
  Owned<git_object> lookup(const std::string& revision) const {
    return acquire(git_object_free, git_revparse_single, repository_.get(), revision.c_str());
  }

  Owned<git_tree> tree_of(const std::string& commit) const {
    const auto tree = lookup(commit + "^{tree}");
    return acquire(git_tree_free, git_tree_lookup, repository_.get(), git_object_id(tree.get()));
  }

  static Entry entry_in(const git_tree* tree, const std::string& path) {
    git_tree_entry* found = nullptr;
    const int status = tree == nullptr ? GIT_ENOTFOUND : git_tree_entry_bypath(&found, tree, path.c_str());
    // A subtree that a partial clone lacks is "not found" too, but by the object database.
    if (status == GIT_ENOTFOUND && (tree == nullptr || git_error_last()->klass == GIT_ERROR_TREE)) return {};
    require(status);
    const Owned<git_tree_entry> entry(found, git_tree_entry_free);
    return git_tree_entry_type(found) == GIT_OBJECT_TREE ? Entry{} : entry_of(found);
  }

  Owned<git_index> current_index() const {
    auto index = acquire(git_index_free, git_repository_index, repository_.get());
    require(git_index_read(index.get(), 0));
    return index;
  }

  /// The index, if it has no submodule, conflict, or file that git is told not to look at.
  Owned<git_index> ordinary_index() const {
    for (const char* name : {"GIT_CONFIG_COUNT", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_PARAMETERS"}) {
      leave_to_git_if(process::environment_value(name).has_value());
    }
    const auto config = acquire(git_config_free, git_repository_config_snapshot, repository_.get());
    int file_mode = 1;
    leave_to_git_if(git_config_get_bool(&file_mode, config.get(), "core.filemode") == 0 && file_mode == 0);

    auto index = current_index();
    for (std::size_t i = 0; i < git_index_entrycount(index.get()); ++i) {
      const git_index_entry* entry = git_index_get_byindex(index.get(), i);
      leave_to_git_if(entry->mode == submodule_mode || git_index_entry_is_conflict(entry) != 0 ||
                      (entry->flags & GIT_INDEX_ENTRY_VALID) != 0 ||
                      (entry->flags_extended & GIT_INDEX_ENTRY_SKIP_WORKTREE) != 0);
    }
    return index;
  }

  /// libgit2 drops a `!pattern` that undoes a rule of another file, and so ignores what git does not.
  bool below_negated_pattern(fs::path path, std::set<fs::path>& seen) const {
    while (!path.empty()) {
      path = path.parent_path();
      if (!seen.insert(path).second) return false;
      const auto file = root_ / path / ".gitignore";
      if (!fs::is_regular_file(file)) continue;
      const auto patterns = store::read_file(file, ignore_file_limit);
      if (without_byte_order_mark(patterns).starts_with('!') || contains(patterns, "\n!")) return true;
    }
    return false;
  }

  /// libgit2 calls a repository with no files ignored, and git calls it untracked.
  bool holds_repository(const char* path) const { return fs::exists(root_ / path / ".git"); }

  std::string hash_on_disk(const git_diff_file& file) const {
    git_oid id;
    if (file.mode == link_mode) {
      const std::string target = fs::read_symlink(root_ / file.path);
      require(git_odb_hash(&id, target.data(), target.size(), GIT_OBJECT_BLOB));
      return hex(&id);
    }
    leave_to_git_if(file.mode != GIT_FILEMODE_BLOB && file.mode != GIT_FILEMODE_BLOB_EXECUTABLE);
    for (const char* attribute : {"filter", "working-tree-encoding"}) {
      const char* value = nullptr;
      require(git_attr_get(&value, repository_.get(), 0, file.path, attribute));
      leave_to_git_if(git_attr_value(value) == GIT_ATTR_VALUE_STRING);
    }
    require(git_repository_hashfile(&id, repository_.get(), file.path, GIT_OBJECT_BLOB, nullptr));
    return hex(&id);
  }

  fs::path root_;
  Owned<git_repository> repository_;
};

}  // namespace

std::unique_ptr<Reader> library_reader(const fs::path& root) {
  start_library();
  try {
    return std::make_unique<LibraryReader>(root);
  } catch (const Error&) {
    return nullptr;
  }
}

}  // namespace holdfast::git
