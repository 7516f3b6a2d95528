#include "engine/workspace/checkout.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/digest/sha256.hpp"
#include "engine/process/system.hpp"
#include "engine/store/files.hpp"
#include "engine/workspace/cache.hpp"
#include "engine/workspace/overlay.hpp"

namespace holdfast::workspace {

namespace fs = std::filesystem;

/// A slot holds the files in `tree`, and a seal that lists all that its last finished build left.
struct Checkout::Lease {
  /// Each file's stamp, by its path in the slot.
  using Inventory = std::map<std::string, std::string>;

  Lease(const fs::path& cache, const std::string& key) : slot(cache, key) {}

  Inventory take_stock() const {
    Inventory found;
    const std::size_t start = slot.path().native().size() + 1;
    for (fs::recursive_directory_iterator entry(slot.path(), fs::directory_options::skip_permission_denied),
         end;
         entry != end; ++entry) {
      const std::string name = entry->path().filename();
      if (entry.depth() == 0 && (entry->path() == seal || Slot::is_bookkeeping(name))) continue;
      // Even `git status` writes there.
      if (name == ".git") entry.disable_recursion_pending();
      found.emplace(entry->path().native().substr(start), store::file_stamp(entry->path()));
    }
    return found;
  }

  void write_seal() {
    inventory = take_stock();
    std::erase_if(inventory, [&](const auto& entry) { return left_by_runs.contains(entry.first); });
    std::string text = is_built ? "built" : "unbuilt";
    for (const auto& [path, stamp] : inventory) text += fmt::format("{0}{1}{0}{2}", '\0', path, stamp);
    store::write_file(seal, text);
  }

  /// Returns whether the slot could be brought back to what the seal lists.
  bool restore() {
    if (!fs::exists(seal)) return false;
    const auto text = store::read_file(seal, std::uint64_t{1} << 30);
    const auto fields = split(text, '\0');
    Inventory found = take_stock();
    for (std::size_t at = 1; at + 1 < fields.size(); at += 2) {
      auto entry = found.extract(std::string(fields[at]));
      if (!entry || entry.mapped() != fields[at + 1]) return false;
      inventory.insert(std::move(entry));
    }
    is_built = !inventory.empty() && fields.front() == "built";
    return !inventory.empty() && std::ranges::all_of(found, [&](const auto& extra) {
      return store::remove_tree(slot.path() / extra.first);
    });
  }

  Slot slot;
  fs::path tree = slot.path() / "tree";
  fs::path seal = slot.path() / "seal";
  Inventory inventory;
  Inventory left_by_runs;
  bool is_built = false;
  int unfinished_builds = 0;
};

namespace {

/// Much of Node's world passes over any file with a hidden folder in its path, such as ~/.cache. There the
/// base would not behave as the user's own tree does.
fs::path cache_for(const git::Repository& repository, const std::string& commit) {
  const auto is_hidden = [](const fs::path& path) { return contains(path.native(), "/."); };
  const fs::path cache = cache_folder();
  const bool would_differ = !process::environment_value("HOLDFAST_CACHE") && is_hidden(cache) &&
                            !is_hidden(repository.root()) && repository.read(commit, "package.json");
  return would_differ ? process::scratch_folder() / "cache" : cache;
}

}  // namespace

Checkout::Checkout(const git::Repository& repository, const std::string& commit, const Variation& variation) {
  const auto cannot = [&](const std::string& cause) {
    return Error(fmt::format("cannot check out {}: {}", short_commit(commit), cause));
  };
  try {
    const Overlay overlay(repository.root(), variation.overlay);
    const auto identity = digest::sha256(shell_join(
        {repository.root(), commit, overlay.digest(), digest::sha256(variation.patch), variation.purpose,
         variation.is_complete ? "complete" : omissions_of(repository.root())}));
    lease_ = std::make_shared<Lease>(cache_for(repository, commit), identity);
    if (lease_->restore()) return;

    lease_->is_built = false;
    lease_->slot.clear();
    populate(repository.root(), commit, variation, root());
    overlay.apply(root());
    lease_->write_seal();
  } catch (const fs::filesystem_error& error) {
    throw cannot(fmt::format("{}: {}; HOLDFAST_CACHE chooses where checkouts go", error.path1().string(),
                             error.code().message()));
  } catch (const Error& error) {
    throw cannot(error.what());
  }
}

const fs::path& Checkout::root() const { return lease_->tree; }

const fs::path& Checkout::folder() const { return lease_->slot.path(); }

bool Checkout::built() const { return lease_->is_built; }

void Checkout::begin_build() {
  ++lease_->unfinished_builds;
  lease_->is_built = false;
  fs::remove(lease_->seal);
  lease_->left_by_runs = lease_->take_stock();
  std::erase_if(lease_->left_by_runs,
                [&](const auto& entry) { return lease_->inventory.contains(entry.first); });
}

void Checkout::finish_build(bool lasts) {
  if (--lease_->unfinished_builds > 0) return;
  lease_->is_built = lasts;
  lease_->write_seal();
}

}  // namespace holdfast::workspace
