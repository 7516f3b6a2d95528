#pragma once
// The few questions from which Repository works out everything else. libgit2 answers them where it can, and
// the git program where it cannot.

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <string>

#include <holdfast/base/provenance.hpp>
#include <holdfast/base/result.hpp>

namespace holdfast::git {

inline constexpr unsigned link_mode = 0120000;
inline constexpr unsigned submodule_mode = 0160000;

/// A file as git would commit it, so after line-end conversion and clean filters.
struct Entry {
  unsigned mode = 0;  ///< 0 if there is no such file
  std::string id{};
  bool operator==(const Entry&) const = default;
};
using Entries = std::map<std::string, Entry>;

using PathTest = std::function<bool(const std::string&)>;

/// Each function throws an Error if it cannot be sure of its answer.
class Reader {
 public:
  virtual ~Reader() = default;
  /// Its commit and branch.
  virtual GitState head() const = 0;
  virtual std::string resolve(const std::string& revision) const = 0;
  virtual Entries tree(const std::string& commit) const = 0;
  virtual Entry entry(const std::string& commit, const std::string& path) const = 0;
  /// The bytes of a "blob" or a "commit".
  virtual std::string object(const std::string& type, const std::string& id) const = 0;
  virtual bool tracks(const std::string& path) const = 0;
  /// Where the work tree differs from HEAD, whatever is staged. Takes in the files of submodules.
  virtual Entries uncommitted(const PathTest& is_own) const = 0;
};

/// Null if libgit2 cannot open it.
std::unique_ptr<Reader> library_reader(const std::filesystem::path& root);
std::unique_ptr<Reader> program_reader(const std::filesystem::path& root);

/// What Reader::uncommitted() finds, as a patch.
std::string staged_patch(const std::filesystem::path& root, const PathTest& is_own);

}  // namespace holdfast::git
