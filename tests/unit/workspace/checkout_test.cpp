#include "engine/workspace/checkout.hpp"

#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace holdfast::workspace {
namespace {

namespace fs = std::filesystem;

/// Every file of the user's tree and repository, but for the objects that a fetch may add.
std::string snapshot(const testing::Sandbox& box) {
  return box.sh("find . -name objects -prune -o -type f -exec cksum {} + | sort");
}

std::string failure_of(const testing::Sandbox& box, const std::string& commit, const Variation& variation) {
  try {
    return Checkout(box.repository(), commit, variation).root();
  } catch (const Error& error) {
    return error.what();
  }
}

TEST_CASE("a checkout is a clean repository at its commit, and the user's is untouched", "[workspace]") {
  testing::Sandbox box;
  const std::string kind = GENERATE("plain", "sha256", "split", "sparse", "blobless", "hook", "filter");
  INFO(kind);
  if (kind == "sha256") box.sh("rm -rf .git; git init -q --object-format=sha256");
  if (kind == "filter")
    box.sh("git config filter.up.clean 'tr a-z A-Z'; git config filter.up.smudge 'tr A-Z a-z'");
  const auto old = box.commit("mkdir d; echo old > d/file; echo 'file filter=up' > .gitattributes");
  box.sh("git tag -a v1 -m v1");
  box.commit("echo new > d/file");
  if (kind == "split") box.sh("git config core.splitIndex true; git update-index --split-index");
  if (kind == "sparse") box.sh("git sparse-checkout set --sparse-index elsewhere");
  if (kind == "blobless") box.sh("cd ..; mv work far; git clone -q --filter=blob:none file://$PWD/far work");
  if (kind == "hook") box.set("GIT_DIR", box.root() / ".git");
  if (kind == "hook") box.set("GIT_INDEX_FILE", box.root() / ".git/index");

  const auto before = snapshot(box);
  const Checkout checkout(box.repository(), old, {.is_complete = true});
  CHECK(box.sh("cat d/file; touch d/file; git describe --dirty; git status --porcelain", checkout.root()) ==
        "old\nv1");
  CHECK(git::describe(checkout.root(), {}) == GitState{.commit = old, .dirty = false});
  CHECK(snapshot(box) == before);
}

TEST_CASE("submodules are checked out as the commit had them", "[workspace]") {
  const testing::Sandbox box;
  box.sh(
      "cd ..; for r in inner lib; do git init -q $r; cd $r; echo old > f; git add f; git commit -qm 1; cd "
      "..; done;"
      "cd lib; git submodule -q add ../inner inner; git commit -qm inner");
  const auto old = box.commit("git submodule -q add ../lib lib; git submodule -q update --init --recursive");
  SECTION("moved on since") { box.commit("(cd lib; echo new > f; git commit -qam new)"); }
  SECTION("removed since, and its remote gone") { box.commit("git rm -q lib; rm -rf ../lib ../inner"); }
  SECTION("never in this clone") {
    box.commit("git rm -q lib");
    box.sh("cd ..; mv work far; git clone -q far work");
  }
  const Checkout checkout(box.repository(), old);
  CHECK(box.sh("cat lib/f lib/inner/f; git status --porcelain", checkout.root()) == "old\nold");
}

TEST_CASE("a patched checkout has the digest of the tree that the patch came from", "[workspace]") {
  const testing::Sandbox box;
  box.sh("git init -q ../lib; cd ../lib; echo 1 > f; git add f; git commit -qm one");
  const auto head =
      box.commit("git submodule -q add ../lib lib; echo a > a; echo b > b; echo '*.log' > .gitignore");
  box.sh(
      "echo 'trailing  ' >> a; chmod +x a; git rm -q b; printf '\\0\\377' > 'bin é'; ln -s a link; : > empty;"
      "mkdir .holdfast; echo own > .holdfast/r; git add .holdfast");
  box.sh(GENERATE(as<std::string>(), "echo forced > x.log; git add -f x.log",
                  "cd lib; echo 2 > f; git commit -qam two",
                  "cd lib; echo 2 > f; git commit -qam two; echo 3 > f; echo g > g"));
  const auto repository = box.repository();
  const auto before = snapshot(box) + box.sh("git count-objects");
  const Checkout checkout(repository, head, {.patch = repository.uncommitted_patch({})});
  CHECK(git::describe(checkout.root(), {})->diff_sha256 == repository.state({}).diff_sha256.value());
  CHECK_FALSE(fs::exists(checkout.root() / ".holdfast"));
  CHECK(snapshot(box) + box.sh("git count-objects") == before);
  CHECK(contains(failure_of(box, head, {.patch = "nonsense\n"}), "the patch does not apply"));
}

TEST_CASE("an overlay replaces the commit's copy of its paths, and nothing else", "[workspace]") {
  const testing::Sandbox box;
  const auto old =
      box.commit("mkdir bench ../outside; echo old | tee bench/a bench/gone > src; ln -s " +
                 shell_quote((box.path() / "outside").string()) + " data; echo '*.o' > .gitignore");
  box.commit("echo new | tee bench/a > src; rm bench/gone data; mkdir data; echo new > data/in");
  box.sh("echo new | tee bench/untracked > bench/a.o");
  const auto listing = [&] {
    const Checkout checkout(box.repository(), old, {.overlay = {"bench/", "data/i*"}});
    return box.sh("grep -r . bench data src | sort | xargs", checkout.root());
  };
  CHECK(listing() == "bench/a:new bench/untracked:new data/in:new src:old");
  CHECK(fs::is_empty(box.path() / "outside"));
  box.sh("echo newer > bench/a");
  CHECK(listing().starts_with("bench/a:newer "));
  CHECK(contains(failure_of(box, old, {.overlay = {"bnech"}}), "overlay 'bnech' matches no file"));
  CHECK(contains(failure_of(box, old, {.overlay = {"../outside"}}), "not inside the repository"));
}

TEST_CASE("a build is reused only as its last finished setup left it", "[workspace]") {
  testing::Sandbox box;
  const auto commit = box.commit("echo a > a");
  const auto repository = box.repository();
  std::optional<Checkout> first(std::in_place, repository, commit);
  const auto root = first->root();
  first->begin_build();
  box.sh("echo product > product; echo generated >> a", root);
  bool reusable = false;

  SECTION("finished") {
    first->finish_build(true);
    CHECK(Checkout(repository, commit).root() != root);
    box.sh("mkdir late; echo half > late/input; git status", root);
    reusable = true;
  }
  SECTION("built again after a run") {
    first->finish_build(true);
    box.sh("mkdir late", root);
    first->begin_build();
    box.sh("echo relinked > product", root);
    first->finish_build(true);
    reusable = true;
  }
  SECTION("cut short") {}
  SECTION("cut short, before another that finished") {
    first->begin_build();
    first->finish_build(true);
  }
  SECTION("spoiled since") {
    first->finish_build(true);
    box.sh(GENERATE(as<std::string>(), "echo spoiled > a", "rm product", ": > product", "chmod +x product",
                    "rm -rf .git"),
           root);
  }
  first.reset();
  const Checkout second(repository, commit);
  CHECK(second.root() == root);
  CHECK(second.built() == reusable);
  CHECK(fs::exists(root / "product") == reusable);
  CHECK_FALSE(fs::exists(root / "late"));
}

TEST_CASE("the cache keeps the most recent checkouts, and any in use", "[workspace]") {
  testing::Sandbox box;
  box.set("HOLDFAST_CACHE_KEEP", "1");
  box.sh("mkdir -p ../cache/checkouts/not-ours");
  const auto commit = box.commit("true");
  const Checkout held(box.repository(), commit);
  const auto older = Checkout(box.repository(), box.commit("true")).root();
  CHECK(fs::exists(older));
  box.sh("mkdir -p locked/in; chmod -R a-w locked", older);
  const auto newer = Checkout(box.repository(), box.commit("true")).root();
  CHECK_FALSE(fs::exists(older.parent_path()));
  CHECK(
      (fs::exists(newer) && fs::exists(held.root()) && fs::exists(box.path() / "cache/checkouts/not-ours")));

  box.set("HOLDFAST_CACHE_KEEP", "many");
  CHECK(contains(failure_of(box, commit, {}), "HOLDFAST_CACHE_KEEP must be a number"));
}

TEST_CASE("a cache inside the work tree leaves it clean, and holds no token", "[workspace]") {
  testing::Sandbox box;
  box.set("HOLDFAST_CACHE", box.root() / ".cache");
  const auto commit = box.commit("git remote add origin https://job:token@example.invalid/a@b.git");
  const Checkout checkout(box.repository(), commit);
  CHECK(box.repository().state({}).dirty == false);
  CHECK(box.sh("git config remote.origin.url", checkout.root()) == "https://example.invalid/a@b.git");
}

}  // namespace
}  // namespace holdfast::workspace
