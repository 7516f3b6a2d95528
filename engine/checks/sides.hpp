#pragma once
// What a check may ask of the two sides that it compares. engine/sides/ makes the real ones.

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <holdfast/base/result.hpp>
#include <holdfast/checks/common.hpp>
#include <holdfast/report/model.hpp>

namespace holdfast::checks {

enum class Role { head, base };

/// A path of the user's, and what a side has in its place.
struct Redirect {
  enum class Kind {
    replaces,
    precedes,  ///< `to` goes in front of `from` in PATH, and replaces it nowhere
    cache,     ///< `to` is `from`, which both sides are meant to use
  };
  std::string from{};
  std::string to{};
  Kind kind = Kind::replaces;
};

/// One copy of the project, the user's own or a checkout, with what keeps its commands to it.
struct Tree {
  std::filesystem::path root{};    ///< absolute; the folder that holds holdfast.yml
  std::string commit{};            ///< empty for the user's own
  std::filesystem::path folder{};  ///< holds a checkout and all that is built for it
  std::vector<Redirect> redirects{};
  std::map<std::string, std::string> env{};            ///< in place of inherited variables
  std::map<std::string, std::string> searched_last{};  ///< a folder for the end of each of these search paths
  std::vector<std::string> unset{};
  int port = 0;  ///< of its server, if the check has one
};

/// `text` with each of the user's paths in it replaced by the tree's own.
std::string redirected(const Tree& tree, std::string_view text);
/// The same for a variable. A search path keeps the user's folders that the tree lacks, such as its tools.
std::string redirected_variable(const Tree& tree, std::string_view name, std::string_view value);

/// A text file that differs between the sides. A side that lacks it is empty.
struct ChangedFile {
  std::string path{};  ///< relative to the top
  std::string before{};
  std::string after{};
};

struct Revision {
  std::string name{};  ///< as given, or the tag that a glob stands for
  std::string commit{};
};

/// The side that a tree is compared with.
struct Reference {
  enum class Purpose {
    comparison,
    search,        ///< its results are not set against the tree's
    reproduction,  ///< nor does it take after the user's tree, or borrow from it
  };
  std::string commit{};                ///< empty for the base
  std::vector<std::string> overlay{};  ///< paths from the project's folder, taken from the user's tree
  std::string patch{};
  Purpose purpose = Purpose::comparison;
  /// Files that holdfast itself reads while a run is watched, each by the start of its absolute path.
  std::vector<std::string> unwatched{};
};

namespace side_rules {

inline constexpr report::Rule same_file{"same-file", report::Effect::untrusted,
                                        "One side used the other's code, or none of its own."};
inline constexpr report::Rule shared_environment{
    "shared-environment", report::Effect::untrusted,
    "The change moves a dependency, but both sides have the same copy of it."};

}  // namespace side_rules

/// Why what ran on the two sides cannot be compared.
struct Overlap {
  const report::Rule* rule = nullptr;
  std::string cause{};
  std::string cure{};
};

/// Two trees that are built, served and kept apart.
class TwoSides {
 public:
  virtual ~TwoSides() = default;
  /// Head is as it was given, but for what makes it start as quickly as the base.
  virtual const Tree& tree(Role role) const = 0;
  /// Does `work`, which runs only that side, and notes which files are opened. If one is the other side's, it
  /// does the work again, since an editor may have opened it.
  virtual void watch(Role role, const std::function<void()>& work) = 0;
  /// Inside such work: what is opened from now on is this program's or, for an empty name, every program's.
  virtual void attribute_to(const std::string& program) = 0;
  /// Whether it is shown that the change did not reach the program: not by what it opened, nor by these files
  /// from which it was built. Both sides must have run it.
  virtual bool ran_the_same(const std::string& program,
                            const std::vector<std::filesystem::path>& sources) = 0;
  /// What the watched runs so far have against the sides. The base must have had one.
  virtual std::optional<Overlap> overlap() = 0;
  /// Watching slows a run a little.
  virtual void stop_watching() = 0;
};

/// A failure's first line is its cause and remedy; any further lines are the end of a log.
class Sides {
 public:
  virtual ~Sides() = default;
  /// A revision, or a glob for the newest tag that matches it.
  virtual Result<Revision> revision(const std::string& name) = 0;
  /// What differs in the files that `wanted` chooses by path. It checks nothing out.
  virtual Result<std::vector<ChangedFile>> changes(const Tree& head, const Reference& reference,
                                                   const std::function<bool(const std::string&)>& wanted) = 0;
  /// The one way to get a second side. `head` is ready to run.
  virtual Result<std::unique_ptr<TwoSides>> pair(const Tree& head, const Reference& reference,
                                                 const CheckConfig& common) = 0;
  /// A build of `tree` that is holdfast's to alter: a checkout itself, and a copy of the user's own.
  virtual Result<Tree> own_copy(const Tree& tree, const CheckConfig& common) = 0;
  /// Runs this `setup` in such a build. Returns whether it succeeded.
  virtual bool rebuild(const Tree& copy, const CheckConfig& common) = 0;
};

}  // namespace holdfast::checks
