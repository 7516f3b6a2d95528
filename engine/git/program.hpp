#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "engine/process/runner.hpp"
#include <holdfast/base/result.hpp>

namespace holdfast::git {

/// Those that git sets for a hook, and which would aim any git command at the user's own index and refs.
std::vector<std::string> hook_variables();

/// The `git` program in one repository, for what libgit2 lacks. It never prompts, runs no hook, and leaves
/// the index alone unless the command is one that writes it.
class Program {
 public:
  using Words = std::vector<std::string>;

  /// `folder` is the top of a work tree, or a git folder: nothing above it is searched.
  explicit Program(std::filesystem::path folder) : folder_(std::move(folder)) {}

  const std::filesystem::path& folder() const { return folder_; }
  /// A copy that also sets this variable.
  Program with(const std::string& name, const std::string& value) const;

  /// A copy that gives each command this long.
  Program within(Seconds time) const;

  /// All that it printed, however it ended.
  process::Captured capture(const Words& arguments, std::string_view input = {}) const;
  /// Its stdout. A failure is one line, in git's words.
  Result<std::string> run(const Words& arguments, std::string_view input = {}) const;
  /// For output of one line, which comes without its line end.
  Result<std::string> line(const Words& arguments) const;
  /// For output in which `terminator` ends each item.
  Result<Words> items(const Words& arguments, char terminator) const;
  /// Throws the failure as an Error.
  void must(const Words& arguments, std::string_view input = {}) const;

  /// The commit that `revision` names.
  Result<std::string> resolve(const std::string& revision) const;
  /// Where the repository keeps `name`: "index", "objects", "shallow".
  std::filesystem::path internal_path(const std::string& name) const;

 private:
  std::filesystem::path folder_;
  std::map<std::string, std::string> env_;
  /// Long enough to fetch a large commit, and short enough that a dead server does not take the whole job.
  Seconds timeout_{15 * 60};
};

}  // namespace holdfast::git
