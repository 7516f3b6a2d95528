#pragma once
// Keeps a checkout's commands out of the user's tree, build folders and environments.

#include <set>

#include "engine/sides/environments/environments.hpp"
#include "engine/sides/environments/manifests.hpp"

namespace holdfast::sides {

/// Going by its name and permissions.
bool holds_code(const std::filesystem::path& file);

/// For one check in one checkout. Call its functions in the order in which they stand.
class Isolation {
 public:
  /// `files` are those of the checkout's commit.
  Isolation(const UserTree& user, checks::CheckConfig common, std::vector<std::string> files);

  /// Checkouts that differ in this cannot share a build.
  std::string identity() const;
  /// Gives the checkout its redirects and variables.
  void redirect(checks::Tree& checkout);
  /// Makes what those lead to, before `setup`.
  void create(const checks::Tree& checkout) const;
  /// A path that the check is given may be one that it writes, or one that it only reads. So each is first
  /// tried as the checkout's own, and these two give it the user's for those that are still missing. Each
  /// returns whether there were any. A folder with programs is left where it is, so that no build can go into
  /// it.
  bool share_tools(checks::Tree& checkout) const;
  std::vector<std::string> lend_data(const checks::Tree& checkout) const;
  /// Installed packages, where `setup` has brought none.
  void lend_packages(const checks::Tree& checkout);

  const PythonLayers& python() const { return python_; }
  bool tracks(const std::string& path) const;

 private:
  void survey_variables();
  void survey_words();
  void note_input(const std::string& path);
  std::vector<std::string> missing_inputs(const checks::Tree& checkout) const;
  void redirect_cargo(checks::Tree& checkout) const;

  const UserTree& user_;
  checks::CheckConfig common_;
  std::vector<std::string> files_;
  PythonLayers python_;
  std::map<std::string, std::string> variables_;
  std::set<std::string> mentioned_;  ///< paths in the user's tree, or in `outside_`, that the check is given
  std::set<std::string> outside_;    ///< paths outside the tree of which the checkout gets its own
  std::set<std::string> builds_;     ///< those that are known to be build folders, and so are never lent
  std::set<std::string> caches_;     ///< in the user's tree, and meant to be shared
};

}  // namespace holdfast::sides
