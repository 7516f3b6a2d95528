#pragma once
// A real repository in a temporary folder, apart from the user's own git configuration and cache.

#include <cstdlib>
#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "engine/base/text.hpp"
#include "engine/git/repository.hpp"
#include "engine/process/system.hpp"
#include "engine/store/files.hpp"

namespace holdfast::testing {

class Sandbox {
 public:
  Sandbox() {
    set("HOME", path());
    set("XDG_CONFIG_HOME", path());
    set("HOLDFAST_CACHE", path() / "cache");
    set("HOLDFAST_CACHE_KEEP", "");
    store::write_file(path() / ".gitconfig",
                      "[user]\nname = test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n"
                      "[protocol \"file\"]\nallow = always\n[uploadpack]\nallowFilter = true\n");
    std::filesystem::create_directory(root());
    sh("git init -q");
  }
  ~Sandbox() {
    for (const auto& [name, value] : saved_)
      value ? setenv(name.c_str(), value->c_str(), 1) : unsetenv(name.c_str());
  }

  const std::filesystem::path& path() const { return folder_.path(); }
  std::filesystem::path root() const { return path() / "work"; }
  git::Repository repository() const { return git::Repository::discover(root()).value(); }

  void set(const std::string& name, const std::string& value) {
    saved_.try_emplace(name, process::environment_value(name));
    setenv(name.c_str(), value.c_str(), 1);
  }
  /// Runs `script` in `folder`, by default the repository, and gives its trimmed output. Throws if it fails.
  std::string sh(const std::string& script, const std::filesystem::path& folder = {}) const {
    process::SystemRunner runner;
    const auto done = process::capture(
        runner, {.argv = process::shell("unset GIT_DIR GIT_INDEX_FILE GIT_WORK_TREE; set -e; " + script),
                 .cwd = folder.empty() ? root() : folder});
    if (!done.outcome.succeeded()) throw Error(script + ": " + done.err);
    return std::string(trim(done.out));
  }
  /// Runs `script`, commits everything, and gives the commit.
  std::string commit(const std::string& script) const {
    return sh(script + "; git add -A; git commit -q --allow-empty -m 'A change' -m Why; git rev-parse HEAD");
  }

 private:
  store::TemporaryFolder folder_{process::scratch_folder()};
  std::map<std::string, std::optional<std::string>> saved_;
};

}  // namespace holdfast::testing
