#pragma once
// What a check uses beside its tree's own files: the toolchain, and Python's and Node's packages.

#include <set>

#include "engine/sides/setup.hpp"

namespace holdfast::sides {

/// The user's own tree, from which a checkout is to be kept apart.
struct UserTree {
  process::Runner& runner;
  const git::Repository& repository;
  checks::Tree tree{};
  std::filesystem::file_time_type started{};  ///< what was written later is a check's own output

  const std::filesystem::path& top() const { return repository.root(); }
};

/// A checkout's counterpart of the repository's top.
inline std::filesystem::path top_of(const checks::Tree& checkout) { return checkout.folder / "tree"; }

/// A digest of all that a check's `setup` takes from outside the tree: its words, the environment, the
/// programs that it could start, and the system's packages.
std::string build_conditions(const UserTree& user, const checks::CheckConfig& common);

/// A checkout that installs no packages itself gets a copy of the user's node_modules, in which links to a
/// workspace's packages lead to the checkout's. `cwd` is the check's, in the user's tree, and `files` are the
/// commit's.
void lend_node_modules(const UserTree& user, const std::filesystem::path& cwd,
                       const std::vector<std::string>& files, const checks::Tree& checkout);

/// Whether one of these files of the checkout belongs to a lent copy of the package.
bool shares_node_package(const std::string& package, const UserTree& user, const checks::Tree& checkout,
                         const std::set<std::string>& opened);

/// Each of the user's Python environments gets a layer for a side: a virtual environment that sees all of its
/// packages, takes what that side installs, and imports the project from that side's tree.
class PythonLayers {
 public:
  /// Looks at the environments that the check may use.
  PythonLayers(const UserTree& user, const checks::CheckConfig& common, bool has_python_files);

  /// Changes with anything in them that a side's `setup` may have relied on.
  std::string identity() const;
  /// Their folders of packages, and the files there that say where the project is.
  std::vector<std::filesystem::path> files_of_user() const;

  /// Gives the user's tree layers too, so that Python starts as quickly on both sides, and finds the project
  /// in the same way. The checkout's `setup` must have run.
  void level(checks::Tree& head, const checks::Tree& checkout) const;
  void redirect(checks::Tree& checkout);
  void create(const checks::Tree& checkout) const;
  /// For the environments inside the user's tree that the checkout has not made itself.
  void lend(const checks::Tree& checkout);

  /// Whether the file is there only to make a layer work.
  bool is_scaffolding(const std::filesystem::path& file) const;
  /// For a file that the checkout's `setup` installed in a layer, the one that the user's installed.
  std::optional<std::filesystem::path> installed_by_user(const std::filesystem::path& file) const;
  /// Whether a run that opened these files of the checkout would have taken the package from the user.
  bool shares(const std::string& package, const checks::Tree& checkout,
              const std::set<std::string>& opened) const;

 private:
  struct Environment {
    std::filesystem::path interpreter{};
    std::filesystem::path program{};  ///< the command's program that led to it
    std::string venv{};               ///< empty unless it is a virtual environment
    std::vector<std::string> sites{};
    std::vector<std::string> program_folders{};
    std::vector<std::string> installed{};  ///< NAME-VERSION
    std::string description{};
    std::filesystem::path head_layer{};
    std::filesystem::path layer{};
  };

  std::optional<Environment> lay(const std::filesystem::path& interpreter, const std::filesystem::path& layer,
                                 const std::filesystem::path& top) const;
  void put_on_path(const Environment& environment, const std::filesystem::path& layer,
                   checks::Tree& tree) const;

  const UserTree& user_;
  checks::CheckConfig common_;
  std::vector<Environment> environments_;
};

}  // namespace holdfast::sides
