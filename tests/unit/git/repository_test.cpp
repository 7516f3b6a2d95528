#include "engine/base/random.hpp"
#include "engine/diff/diff.hpp"
#include "engine/git/reader.hpp"
#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace holdfast::git {
namespace {

using Paths = std::vector<std::string>;

TEST_CASE("a line diff has hunks, numbered from the first line", "[git]") {
  CHECK(diff_lines("a\n", "a\n", 10).empty());
  CHECK(diff_lines("a\nb\n", "a\nc\n", 10, 100) == "@@ -100,2 +100,2 @@\n a\n-b\n+c\n");
  CHECK(diff_lines("", "a\n", 10) == "@@ -0,0 +1,1 @@\n+a\n");
  CHECK(diff_lines("a\n", "a", 10) == "@@ -1,1 +1,1 @@\n-a\n+a\n\\ No newline at end of file\n");
  CHECK(diff_lines("1\n2\n3\n", "4\n5\n6\n", 3) == "@@ -1,3 +1,3 @@\n-1\n-2\n… 4 more lines\n");
  CHECK(contains(diff_lines({"a\0\n", 3}, "b\n", 10), "+b\n"));
}

TEST_CASE("commits and their files are read alike with libgit2 and without", "[git]") {
  const testing::Sandbox box;
  if (GENERATE(false, true)) box.sh("rm -rf .git; git init -q --object-format=sha256");
  const auto first =
      box.commit("mkdir d; echo one > d/a; echo b > 'b é'; echo c > c; ln -s d/a link; ln -s ../x out");
  const auto second = box.commit("echo two > d/a; git mv c moved");
  const auto repository = box.repository();

  CHECK(*repository.resolve("main~1") == first);
  for (const char* wrong : {"", "nope", "--all", "^HEAD", "HEAD:d", "HEAD~2", "HEAD~1..HEAD"}) {
    CHECK_FALSE(repository.resolve(wrong));
  }
  CHECK(repository.parents(second) == Paths{first});
  CHECK(repository.subject(second) == "A change");
  CHECK(repository.read(first, "./d/a") == "one\n");
  CHECK(repository.read(second, "link") == "two\n");
  for (const char* absent : {"moved", "d", "out", "c/x", "../x"}) CHECK_FALSE(repository.read(first, absent));
  CHECK(repository.files(first) == Paths{"b é", "c", "d/a", "link", "out"});
  CHECK(repository.tracks("b é"));
  CHECK_FALSE(repository.tracks("d"));

  CHECK(repository.changed_since(first, {}) == Paths{"c", "d/a", "moved"});
  box.sh("echo one > d/a; echo n > new; echo r > report; rm 'b é'");
  CHECK(repository.changed_since(first, {box.root() / "report"}) == Paths{"b é", "c", "moved", "new"});
  CHECK(repository.changed_since(second, {box.root()}) == Paths{"b é", "d/a", "new", "report"});
}

TEST_CASE("a moved submodule changes the files in it", "[git]") {
  const testing::Sandbox box;
  box.sh("git init -q ../lib; cd ../lib; echo 1 > a.c; echo 1 > b.c; git add .; git commit -qm one");
  const auto first = box.commit("git submodule -q add ../lib lib");
  box.commit("(cd lib; echo 2 > a.c; git commit -qam two)");
  CHECK(box.repository().changed_since(first, {}) == Paths{"lib", "lib/a.c"});
}

TEST_CASE("an edit that keeps a file's size and time is seen while the index is as new", "[git]") {
  const testing::Sandbox box;
  box.commit("git config core.trustctime false; echo 1 > a; touch -t 202001010000 a");
  box.sh("echo 2 > a; touch -t 202001010000 a .git/index");
  for (const auto& open : {library_reader, program_reader}) {
    CHECK(open(box.root())->uncommitted([](const std::string&) { return false; }).contains("a"));
  }
}

TEST_CASE("libgit2 and git see the same changes after any edits", "[git]") {
  const Paths edits{"echo more >> a",
                    "rm -rf a",
                    "git add -A",
                    "chmod +x b",
                    "rm -rf d; echo file > d",
                    "rm -rf b; mkdir b; echo in > b/in",
                    "rm -rf d; ln -s e d",
                    "ln -sfn b link",
                    "printf 'x\\r\\ny\\r\\n' > dos.txt",
                    "echo log > new.log; git add -f new.log",
                    "git rm -rq --cached a",
                    "echo n > intended; git add -N intended",
                    "git show HEAD:a > a",
                    "mkdir -p 'u v/w'; echo u > 'u v/w/é'"};
  const testing::Sandbox box;
  box.commit(
      "mkdir d e; for f in a b d/x e/x; do echo $f > $f; done; ln -s a link; echo '*.log' > .gitignore;"
      "echo '*.txt text' > .gitattributes; printf 'x\\ny\\n' > dos.txt");
  const auto nothing = [](const std::string&) { return false; };
  Random random(11);
  for (int round = 0; round < 12; ++round) {
    std::string script = "git reset -q --hard; git clean -qfdx";
    for (int i = 0; i < 5; ++i) script += "; (" + edits[random.below(edits.size())] + ") || true";
    INFO(script);
    box.sh(script);
    CHECK(library_reader(box.root())->uncommitted(nothing) ==
          program_reader(box.root())->uncommitted(nothing));
  }
}

}  // namespace
}  // namespace holdfast::git
