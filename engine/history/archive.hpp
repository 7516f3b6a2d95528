#pragma once
// The history as it lies in a git ref. Each run is a file of its own, so writers that race never conflict.

#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "engine/git/objects.hpp"
#include "engine/history/run.hpp"
#include "engine/history/settings.hpp"

namespace holdfast::history {

/// Which runs to read: the newest, as far as both limits allow.
struct Recent {
  Time since = 0;
  std::size_t runs = std::numeric_limits<std::size_t>::max();
};

/// Changes no ref but its own, and one that notes what the remote had. Each function throws an Error that
/// names the cause.
class Archive {
 public:
  Archive(git::Program git, Settings settings);

  const git::Program& git() const { return git_; }
  bool exists() const { return !refs().local.empty(); }
  /// The oldest first.
  History read(Recent recent = {}) const;

  /// Returns how many of the runs were not there yet.
  std::size_t add(const History& more) const;
  /// Removes some runs, and writes others anew.
  void prune(const std::vector<Run>& removed, const std::vector<Run>& rewritten) const;

  /// Removes runs so that no commit of the history has them, here or on the remote, and no clone adds them
  /// again. `choose` is given each run, and the text of all that is stored for it. Returns how many it chose.
  std::size_t purge(const std::function<bool(const Run&, std::string_view text)>& choose) const;

  /// None if it is not configured, and the repository has no remote.
  std::optional<std::string> remote() const;
  /// Puts the changes that were made here on top of the remote's history.
  void fetch() const;
  /// Fetches, and then pushes without force, until no other writer has come between.
  void push() const;

 private:
  using Files = git::Objects::Files;
  struct Refs {
    std::string local{};
    std::string synced{};  ///< the remote's commit, when it was last seen

    bool operator==(const Refs&) const = default;
  };

  Refs refs() const;
  /// Returns false if another process has moved either ref.
  bool move_refs(const Refs& from, const Refs& to) const;
  Files files_at(const std::string& commit) const;
  void change(const std::string& message, const std::function<Files(const Files&)>& changes_to) const;
  /// The paths of the lists that the run in this blob refers to.
  std::vector<std::string> lists_of(const std::string& blob) const;
  Files unshared(const Files& ours, const Files& before, const Files& theirs) const;
  std::string fetch_tip(const Refs& known) const;
  std::string replay(const Refs& known, const std::string& tip) const;
  Refs synchronise() const;
  /// Returns false if another writer has come between.
  bool replace_on_remote(const std::string& seen, const std::string& commit, int attempt) const;

  git::Program git_;
  Settings settings_;
  git::Objects objects_;
  std::optional<std::string> remote_;
  std::string synced_ref_;
};

inline constexpr const char* marker_file = "format";
/// An empty file at this path keeps the run at `run_path` from coming back.
std::string tombstone_of(const std::string& run_path);

/// An address without the user and password that it may hold.
std::string without_credentials(std::string_view text);
/// Waits a random time that grows with the attempt, so that writers that collided part.
void back_off(int attempt);

}  // namespace holdfast::history
