#include "engine/workspace/checkout.hpp"

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/digest/sha256.hpp"
#include "engine/git/program.hpp"
#include "engine/process/system.hpp"
#include "engine/store/files.hpp"
#include "engine/workspace/cache.hpp"
#include "engine/workspace/overlay.hpp"

namespace holdfast::workspace {

namespace fs = std::filesystem;

/// A slot holds the files in `tree`, and a seal that exists only while they are whole.
struct Checkout::Lease {
  Lease(const fs::path& cache, const std::string& key) : slot(cache, key) {}

  /// Tells whether a run has changed tracked files since the seal was written. Empty if git cannot say.
  std::string fingerprint() const {
    const auto changes =
        git::Program(tree).run({"diff-index", "--binary", "--ignore-submodules=untracked", "HEAD"});
    return changes ? digest::sha256(*changes) : "";
  }

  void write_seal() const { store::write_file(seal, fmt::format("{} {}", fingerprint(), last_setup)); }

  bool read_seal() {
    if (!fs::exists(seal) || !fs::exists(tree / ".git")) return false;
    const auto text = store::read_file(seal, 1024);
    const auto fields = split(text, ' ');
    if (fields.size() != 2 || fields[0].empty() || fields[0] != fingerprint()) return false;
    last_setup = fields[1];
    return true;
  }

  Slot slot;
  fs::path tree = slot.path() / "tree";
  fs::path seal = slot.path() / "seal";
  /// A digest. Only the last counts, because one `setup` may overwrite what another built.
  std::string last_setup = "none";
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
        {repository.root(), commit, overlay.digest(), digest::sha256(variation.patch), variation.purpose}));
    lease_ = std::make_shared<Lease>(cache_for(repository, commit), identity);
    if (lease_->read_seal()) return;

    lease_->slot.clear();
    populate(repository.root(), commit, variation.patch, root());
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

bool Checkout::built(const std::string& key) const { return lease_->last_setup == digest::sha256(key); }

void Checkout::begin_build() {
  ++lease_->unfinished_builds;
  lease_->last_setup = "none";
  fs::remove(lease_->seal);
}

void Checkout::finish_build(const std::string& key) {
  lease_->last_setup = digest::sha256(key);
  if (--lease_->unfinished_builds == 0) lease_->write_seal();
}

}  // namespace holdfast::workspace
