#pragma once

#include <map>
#include <memory>

#include "engine/sides/server.hpp"
#include "engine/sides/watched_sides.hpp"
#include "engine/workspace/base.hpp"
#include "engine/workspace/checkout.hpp"

namespace holdfast::sides {

/// The real sides of one project: the user's own tree, and checkouts that are built and kept apart from it.
class ProjectSides : public checks::Sides {
 public:
  /// `root` is the user's own tree, and `dirty` its state before anything ran. `requested_base` is --base.
  ProjectSides(process::Runner& runner, checks::Progress& progress, std::filesystem::path root,
               std::optional<std::string> requested_base, bool dirty, git::OwnPaths own_paths);

  const Result<git::Repository>& repository();
  const Result<std::string>& base_commit();
  /// The base, if anything has asked for it and there is one.
  std::optional<std::string> known_base() const;
  const std::optional<workspace::MissingChange>& missing_change();

  /// The same for another folder, which may be in another repository.
  ProjectSides of_folder(const std::filesystem::path& root) const;
  /// What the command prints in the base's counterpart of `folder`. What it writes there is kept for the next
  /// call. Throws an Error if it fails.
  std::string ask_base(const std::vector<std::string>& argv, const std::filesystem::path& folder);

  /// The user's own tree, once `setup` has run there.
  Result<checks::Tree> head(const checks::CheckConfig& common);
  /// `tree` with the check's server ready, if it has one. That lasts until end_check().
  Result<checks::Tree> served(const checks::Tree& tree, const checks::CheckConfig& common);

  Result<checks::Revision> revision(const std::string& name) override;
  Result<std::vector<checks::ChangedFile>> changes(
      const checks::Tree& head, const checks::Reference& reference,
      const std::function<bool(const std::string&)>& wanted) override;
  Result<std::unique_ptr<checks::TwoSides>> pair(const checks::Tree& head, const checks::Reference& reference,
                                                 const checks::CheckConfig& common) override;
  Result<checks::Tree> own_copy(const checks::Tree& tree, const checks::CheckConfig& common) override;
  bool rebuild(const checks::Tree& copy, const checks::CheckConfig& common) override;
  /// A commit's checkouts are held until this is called, or until this object goes.
  void release(const std::string& commit);

  /// What befell the sides while a check ran.
  struct Incidents {
    std::string server_failure{};  ///< its cause, and then the end of its log
    std::string unwatched{};       ///< why the runs could not be watched
    bool has_met_base = false;
  };
  /// Stops the servers.
  Incidents end_check();
  /// Between the base and the user's tree.
  std::vector<ChangedManifest> moved_dependencies();

 private:
  /// A checkout after its `setup`. Checks that build alike share one.
  struct Build {
    workspace::Checkout checkout;
    std::optional<Result<int>> setup{};  ///< as run_setup() gave it
  };
  /// One check's view of a build.
  struct Side {
    Isolation isolation;
    checks::Tree tree{};
    Build* build = nullptr;
  };

  const UserTree& user();
  /// Throws an Error if there is none.
  std::string commit_of(const checks::Reference& reference);
  Side& side(const checks::Reference& reference, const checks::CheckConfig& common);
  Result<int> build(Side& side, const checks::CheckConfig& common, bool may_borrow);
  Build* build_of(const checks::Tree& tree);
  void restore_head(const checks::CheckConfig& common);
  const Change& change(const checks::Tree& head, const std::string& commit);

  process::Runner& runner_;
  checks::Progress& progress_;
  std::filesystem::path root_;
  std::optional<std::string> requested_base_;
  bool dirty_;
  git::OwnPaths own_paths_;
  std::filesystem::file_time_type started_ = std::filesystem::file_time_type::clock::now();
  std::optional<Result<git::Repository>> repository_;
  std::optional<UserTree> user_;
  std::optional<Result<std::string>> base_;
  std::optional<std::optional<workspace::MissingChange>> missing_change_;

  /// In the user's tree one `setup` may overwrite what another built, so only the last is known to stand.
  std::string last_setup_;
  /// Those there that must not run again: they failed, or left a process running.
  std::map<std::string, Result<int>> settled_;
  // The keys of these three start with a commit.
  std::map<std::string, Build> builds_;
  std::map<std::string, Side> sides_;
  std::map<std::string, Change> changes_;
  std::map<std::filesystem::path, Server> servers_;  ///< by tree
  Incidents incidents_;
};

}  // namespace holdfast::sides
