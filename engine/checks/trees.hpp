#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/checks/context.hpp"
#include "engine/workspace/base.hpp"
#include "engine/workspace/checkout.hpp"
#include <holdfast/process/runner.hpp>

namespace holdfast::checks {

/// Gets real trees ready to run in: checks them out, and runs `setup` in them. A checkout is named by all
/// that made its build: the commit, the overlay, `setup` and the environment.
class ProjectTrees : public Trees {
 public:
  /// `root` is the user's own tree, and `dirty` its state before anything ran. `requested_base` is --base.
  ProjectTrees(process::Runner& runner, Progress& progress, std::filesystem::path root,
               std::optional<std::string> requested_base, bool dirty);

  const Result<git::Repository>& repository();
  const Result<workspace::Base>& base_commit();
  /// The base, if anything has asked for it and there is one.
  std::optional<std::string> known_base() const;

  /// A failure's first line is its cause; any further lines are the end of a log.
  Result<Tree> head(const CheckConfig& common);
  Result<Tree> base(const CheckConfig& common, const std::vector<std::string>& overlay) override;
  Result<Revision> revision(const std::string& name) override;
  Result<Tree> other(const std::string& commit, const CheckConfig& common,
                     const std::vector<std::string>& overlay) override;
  Result<std::vector<ChangedFile>> changes(const git::OwnPaths& own,
                                           const std::function<bool(const std::string&)>& wanted) override;
  bool rebuild(const Tree& tree, const CheckConfig& common,
               const std::map<std::string, std::string>& env) override;
  /// Any commit. Its checkout is held until release(), or until this object goes.
  Result<Tree> at(const std::string& commit, const CheckConfig& common,
                  const workspace::Variation& variation = {});
  void release(const std::string& commit);

 private:
  struct Setup {
    std::string key{};
    workspace::Checkout* checkout = nullptr;  ///< null in the user's own tree
    bool left_running = false;
  };

  Result<Tree> run_setup(const Tree& tree, const CheckConfig& common, Setup& setup);
  Result<Tree> set_up(const Tree& tree, const CheckConfig& common, workspace::Checkout* checkout);

  process::Runner& runner_;
  Progress& progress_;
  std::filesystem::path root_;
  std::optional<std::string> requested_base_;
  bool dirty_;
  std::optional<Result<git::Repository>> repository_;
  std::optional<Result<workspace::Base>> base_;
  std::map<std::string, workspace::Checkout> checkouts_;  ///< by commit and variation
  std::map<std::string, Setup> setups_;                   ///< the last in each tree
  /// By tree and `setup`, those that must not run again: they failed, or left a server running.
  std::map<std::string, Result<Tree>> settled_;
};

/// The existing files that the command's words name, in order, as absolute paths: in its folder or, for a
/// program, on its PATH. A shell script counts word by word.
std::vector<std::filesystem::path> files_named_by(const process::Command& command);

/// A file or folder of head's that the base's run would use in place of its own, which would compare head
/// with itself.
std::optional<std::string> borrowed_path(const CheckConfig& common, const Context& context, const Tree& base);

}  // namespace holdfast::checks
