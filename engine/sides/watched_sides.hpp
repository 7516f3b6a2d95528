#pragma once
// Confirms that two sides are apart, from the files that their runs open.

#include <array>
#include <set>

#include "engine/sides/isolation.hpp"
#include "engine/store/read_log.hpp"

namespace holdfast::sides {

/// What differs between two sides.
struct Change {
  std::set<std::string> paths{};  ///< from the top
  std::vector<ChangedManifest> manifests{};
};

/// All that is known of two sides before they run.
struct PreparedSides {
  const UserTree& user;
  const Isolation& isolation;             ///< the base's
  std::array<checks::Tree, 2> trees;      ///< by Role
  std::array<int, 2> left_running{};      ///< the process groups of their `setup`s
  std::set<std::string> read_by_setup{};  ///< the base's, from the top
  checks::Reference reference{};
  checks::CheckConfig common{};
  std::function<const Change&()> change{};
  std::function<void(const std::string& obstacle)> on_unwatched{};
  /// The base may have written where head reads.
  std::function<void()> on_trespass{};
};

class WatchedSides : public checks::TwoSides {
 public:
  explicit WatchedSides(PreparedSides prepared) : prepared_(std::move(prepared)) {}

  const checks::Tree& tree(checks::Role role) const override { return prepared_.trees.at(index(role)); }
  void serve_base_on(int port) { prepared_.trees.back().port = port; }
  void watch(checks::Role role, const std::function<void()>& work) override;
  std::optional<checks::Overlap> overlap() override;
  void stop_watching() override { log_.reset(); }
  void attribute_to(const std::string& program) override;
  bool ran_the_same(const std::string& program, const std::vector<std::filesystem::path>& sources) override;

 private:
  static std::size_t index(checks::Role role) { return static_cast<std::size_t>(role); }
  const checks::Tree& base() const { return prepared_.trees.back(); }
  std::filesystem::path top(checks::Role role) const;
  std::string key(std::string_view name) const { return checks::spelled_key(prepared_.common, name); }

  store::ReadLog& log();
  std::set<std::string> opened_during(checks::Role role, const std::function<void()>& work);
  bool is_unwatched(const std::filesystem::path& folder) const;
  /// Those of the files that belong to another tree, where they differ from the side's own. Each is from the
  /// top.
  std::set<std::string> foreign_files(checks::Role role, const std::set<std::string>& opened) const;

  std::optional<checks::Overlap> foreign_file() const;
  std::optional<checks::Overlap> shared_server() const;
  std::optional<checks::Overlap> shared_package() const;
  std::optional<checks::Overlap> unused_tree() const;

  PreparedSides prepared_;
  std::optional<store::ReadLog> log_;
  std::filesystem::file_time_type began_{};
  std::array<std::set<std::string>, 2> foreign_;  ///< by Role
  std::set<std::string> opened_by_base_;          ///< in its own folder

  /// A watched run that is under way.
  struct Watch {
    checks::Role role = checks::Role::head;
    std::optional<std::string> program{};
    std::set<std::string> opened{};
    std::map<std::filesystem::path, std::filesystem::file_time_type> touched{};  ///< with their own times
  };
  Watch watch_;
  std::map<std::string, std::set<std::string>> opened_by_program_;  ///< on either side
  /// What a listing has built before that follows from files that are no program's.
  std::optional<std::filesystem::file_time_type> first_program_began_;
  bool saw_everything_ = true;
};

/// With a warm cache, Python opens only that.
std::string source_of(const std::string& file);
/// Whether the change is shown not to reach a program that opened these files, and was built from those.
bool is_out_of_reach(const PreparedSides& prepared, const std::set<std::string>& opened,
                     const std::vector<std::filesystem::path>& sources,
                     std::filesystem::file_time_type began);

}  // namespace holdfast::sides
