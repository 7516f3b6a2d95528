#pragma once
// Sees through the programs that start a test runner or a harness, and pass their last arguments on to it.

#include "engine/checks/command_line.hpp"

namespace holdfast::checks {

/// The command that really runs, behind launchers such as `npx`, `uv run` and `npm test`.
struct Launched {
  Words words{};
  std::string script{};  ///< the name of the package's script in which it stands; empty if it is in the check
  Words lead{};          ///< what must come before added words for them to reach it: npm's "--"
};
Launched launched_by(Words command, const std::filesystem::path& cwd);

/// The same command, in a form that passes added words on. pnpm 9 takes those after `test` for its own.
Words ready_for_words(Words command);

/// Whether the words start pytest, as a program or as a module.
bool starts_pytest(const Words& command);
/// The same behind a launcher, but not in a package's script.
bool launches_pytest(const Words& command, const std::filesystem::path& cwd);

/// Whether an edit of this file changes how tests or benchmarks are started.
bool changes_runner_settings(const std::filesystem::path& file, const std::string& before,
                             const std::string& after);

/// How often the text asks a runner to retry a test, or to expect its failure.
std::size_t count_retry_settings(std::string_view text);

/// The script of that name in the folder's package.json; empty if there is none.
std::string npm_script(const std::string& name, const std::filesystem::path& folder);
/// The major and minor version of a package in the nearest node_modules; none if it is not there.
std::optional<std::pair<int, int>> npm_version(std::string_view package, const std::filesystem::path& cwd);

}  // namespace holdfast::checks
