#include "engine/store/files.hpp"

#include "engine/process/system.hpp"
#include "support/catch.hpp"

using namespace holdfast;
using namespace holdfast::store;
namespace fs = std::filesystem;

TEST_CASE("a file appears whole or not at all", "[store]") {
  const TemporaryFolder folder(process::scratch_folder());
  PendingFile(folder.path()).write("half");
  CHECK(fs::is_empty(folder.path()));
  write_file(folder.path() / "a/b", "whole");
  CHECK(read_file(folder.path() / "a/b", 5) == "whole");
  CHECK_THROWS_AS(read_file(folder.path() / "a/b", 4), Error);
}

TEST_CASE("rewriting keeps a file's mode and the link that leads to it", "[store]") {
  const TemporaryFolder folder(process::scratch_folder());
  write_file(folder.path() / "real", "old");
  fs::permissions(folder.path() / "real", fs::perms::owner_all);
  fs::create_symlink("real", folder.path() / "link");
  write_file(folder.path() / "link", "new");
  CHECK(fs::is_symlink(folder.path() / "link"));
  CHECK(read_file(folder.path() / "real", 9) == "new");
  CHECK(fs::status(folder.path() / "real").permissions() == fs::perms::owner_all);
}

TEST_CASE("globs find files at the depth that they ask for", "[store]") {
  const TemporaryFolder folder(process::scratch_folder());
  for (const char* name : {"a.md", "d/b.md", "d/e/c.md", "d/e/c.txt", ".git/x.md"})
    write_file(folder.path() / name, "");
  const auto count = [&](std::string_view pattern) { return glob_files(folder.path(), pattern).size(); };
  CHECK(count("*.md") == 1);
  CHECK(count("**/*.md") == 3);
  CHECK(count("d/**/*.md") == 2);
  CHECK(count("d") == 3);
  CHECK(count("d/*/c.*") == 2);
  CHECK(count("absent/*.md") == 0);
}
