#include "engine/git/objects.hpp"

#include <vector>

#include <fmt/format.h>

#include "engine/base/libgit2.hpp"
#include "engine/store/files.hpp"

namespace holdfast::git {
namespace {

git_oid object_id(const std::string& digits) {
  git_oid id;
  require(git_oid_fromstr(&id, digits.c_str()));
  return id;
}

}  // namespace

/// Opening only the objects works in partial clones and with ref formats that libgit2 does not know.
struct Objects::Handle {
  explicit Handle(std::filesystem::path objects)
      : folder(std::move(objects)),
        database(acquire(git_odb_free, git_odb_open, folder.c_str())),
        repository(acquire(git_repository_free, git_repository_wrap_odb, database.get())) {}

  Owned<git_commit> commit(const std::string& digits) const {
    if (digits.empty()) return {nullptr, git_commit_free};
    const git_oid id = object_id(digits);
    return acquire(git_commit_free, git_commit_lookup, repository.get(), &id);
  }
  static Owned<git_tree> tree(const git_commit* commit) {
    return commit == nullptr ? Owned<git_tree>(nullptr, git_tree_free)
                             : acquire(git_tree_free, git_commit_tree, commit);
  }

  /// libgit2 does not follow core.sharedRepository, so what it writes takes after this.
  std::filesystem::path folder;
  Owned<git_odb> database;
  Owned<git_repository> repository;
};

Objects::Objects(const Program& git) {
  if (*git.line({"rev-parse", "--show-object-format"}) != "sha1")
    throw Error("this repository names its objects by SHA-256, which libgit2 cannot read");
  start_library();
  handle_ = std::make_shared<Handle>(git.internal_path("objects"));
}

Objects::Files Objects::files(const std::string& commit) const {
  Files files;
  const auto add = [](const char* folder, const git_tree_entry* entry, void* into) {
    if (git_tree_entry_type(entry) == GIT_OBJECT_BLOB)
      static_cast<Files*>(into)->emplace(std::string(folder) + git_tree_entry_name(entry),
                                         git_oid_tostr_s(git_tree_entry_id(entry)));
    return 0;
  };
  if (const auto tree = Handle::tree(handle_->commit(commit).get()))
    require(git_tree_walk(tree.get(), GIT_TREEWALK_PRE, add, &files));
  return files;
}

std::string Objects::read(const std::string& blob, std::size_t limit) const {
  const git_oid id = object_id(blob);
  std::size_t size = 0;
  git_object_t type = GIT_OBJECT_ANY;
  require(git_odb_read_header(&size, &type, handle_->database.get(), &id));
  if (size > limit) throw Error(fmt::format("it is larger than the limit of {} MiB", limit >> 20));
  const auto object = acquire(git_odb_object_free, git_odb_read, handle_->database.get(), &id);
  return {static_cast<const char*>(git_odb_object_data(object.get())), git_odb_object_size(object.get())};
}

std::string Objects::write(std::string_view bytes) const {
  const store::SharedLike shared(handle_->folder);
  git_oid id;
  require(git_odb_write(&id, handle_->database.get(), bytes.data(), bytes.size(), GIT_OBJECT_BLOB));
  return git_oid_tostr_s(&id);
}

std::string Objects::commit(const std::string& parent, const Files& changes,
                            const std::string& message) const {
  std::vector<git_tree_update> updates;
  updates.reserve(changes.size());
  for (const auto& [path, blob] : changes) {
    updates.push_back({.action = blob.empty() ? GIT_TREE_UPDATE_REMOVE : GIT_TREE_UPDATE_UPSERT,
                       .id = blob.empty() ? git_oid{} : object_id(blob),
                       .filemode = GIT_FILEMODE_BLOB,
                       .path = path.c_str()});
  }
  const store::SharedLike shared(handle_->folder);
  git_repository* repository = handle_->repository.get();
  const auto before = handle_->commit(parent);
  git_oid id;
  require(git_tree_create_updated(&id, repository, Handle::tree(before.get()).get(), updates.size(),
                                  updates.data()));
  const auto tree = acquire(git_tree_free, git_tree_lookup, repository, &id);
  const auto author = acquire(git_signature_free, git_signature_now, "holdfast", "holdfast@localhost");
  require(git_commit_create_v(&id, repository, nullptr, author.get(), author.get(), nullptr, message.c_str(),
                              tree.get(), before ? 1 : 0, before.get()));
  return git_oid_tostr_s(&id);
}

}  // namespace holdfast::git
