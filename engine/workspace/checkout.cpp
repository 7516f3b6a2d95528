#include "engine/workspace/checkout.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/digest/sha256.hpp"
#include "engine/process/system.hpp"
#include "engine/store/files.hpp"
#include "engine/workspace/overlay.hpp"

namespace holdfast::workspace {
namespace {

namespace fs = std::filesystem;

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
    slot_ = std::make_unique<Slot>(cache_for(repository, commit), identity);
    if (restore()) return;

    is_built_ = false;
    slot_->clear();
    populate(repository.root(), commit, variation, root());
    overlay.apply(root());
    write_seal();
  } catch (const fs::filesystem_error& error) {
    throw cannot(fmt::format("{}: {}; HOLDFAST_CACHE chooses where checkouts go", error.path1().string(),
                             error.code().message()));
  } catch (const Error& error) {
    throw cannot(error.what());
  }
}

Checkout::Inventory Checkout::take_stock() const {
  Inventory found;
  const std::size_t start = folder().native().size() + 1;
  for (fs::recursive_directory_iterator entry(folder(), fs::directory_options::skip_permission_denied), end;
       entry != end; ++entry) {
    const std::string name = entry->path().filename();
    if (entry.depth() == 0 && (entry->path() == seal() || Slot::is_bookkeeping(name))) continue;
    // Even `git status` writes there.
    if (name == ".git") entry.disable_recursion_pending();
    found.emplace(entry->path().native().substr(start), store::file_stamp(entry->path()));
  }
  return found;
}

void Checkout::write_seal() {
  inventory_ = take_stock();
  std::erase_if(inventory_, [&](const auto& entry) { return left_by_runs_.contains(entry.first); });
  std::string text = is_built_ ? "built" : "unbuilt";
  for (const auto& [path, stamp] : inventory_) text += fmt::format("{0}{1}{0}{2}", '\0', path, stamp);
  store::write_file(seal(), text);
}

/// Returns whether the slot could be brought back to what the seal lists.
bool Checkout::restore() {
  if (!fs::exists(seal())) return false;
  const auto text = store::read_file(seal(), std::uint64_t{1} << 30);
  const auto fields = split(text, '\0');
  Inventory found = take_stock();
  for (std::size_t at = 1; at + 1 < fields.size(); at += 2) {
    auto entry = found.extract(std::string(fields[at]));
    if (!entry || entry.mapped() != fields[at + 1]) return false;
    inventory_.insert(std::move(entry));
  }
  is_built_ = !inventory_.empty() && fields.front() == "built";
  return !inventory_.empty() && std::ranges::all_of(found, [&](const auto& extra) {
    return store::remove_tree(folder() / extra.first);
  });
}

void Checkout::begin_build() {
  ++unfinished_builds_;
  is_built_ = false;
  fs::remove(seal());
  left_by_runs_ = take_stock();
  std::erase_if(left_by_runs_, [&](const auto& entry) { return inventory_.contains(entry.first); });
}

void Checkout::finish_build(bool lasts) {
  if (--unfinished_builds_ > 0) return;
  is_built_ = lasts;
  write_seal();
}

}  // namespace holdfast::workspace
