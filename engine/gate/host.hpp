#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "engine/process/system.hpp"
#include "engine/sides/project_sides.hpp"

namespace holdfast::gate {

/// The canonical path of a folder, by default the current one. Throws an Error if there is none.
std::filesystem::path existing_folder(const std::filesystem::path& path);

/// The real machine, repository and clock, put together for the checks of one project.
class Host {
 public:
  struct Options {
    std::optional<std::string> base{};
    std::optional<std::uint64_t> seed{};  ///< random by default
    git::OwnPaths own{};                  ///< may be relative to the current folder
    std::string label{};
  };

  /// Takes the git state now, before anything runs. Throws an Error if `root` is no folder.
  Host(const std::filesystem::path& root, checks::Progress& progress, const Options& options);

  checks::Context& context() { return context_; }
  sides::ProjectSides& sides() { return sides_; }

  /// The keys for a subject that is in no holdfast.yml, placed on a tracked file that it names or the README.
  checks::CheckConfig config_for(const std::string& name, const std::vector<std::string>& argv);
  /// A report of these checks, with its verdict, git state and machine filled in, and each check
  /// marked as this project's and label's.
  report::Report report(const std::string& command, std::vector<report::CheckResult> checks);

 private:
  git::OwnPaths own_paths_;
  std::filesystem::path root_;
  std::optional<GitState> git_;
  process::SystemRunner runner_;
  sides::ProjectSides sides_;
  checks::Context context_;
};

}  // namespace holdfast::gate
