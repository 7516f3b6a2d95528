#pragma once
// Which packages a change to a manifest or lock file moves.

#include <string>
#include <vector>

#include "engine/checks/sides.hpp"

namespace holdfast::sides {

/// Python and Node find packages in an environment that outlives a commit. The others' tools go by the
/// manifest in every build.
enum class Ecosystem { python, node, other };

struct MovedPackage {
  std::string name{};
  std::string before{};  ///< its versions or requirement; empty if it was added
  std::string after{};   ///< empty if it was removed
  bool operator==(const MovedPackage&) const = default;
};

struct ChangedManifest {
  std::string path{};
  Ecosystem ecosystem = Ecosystem::other;
  std::vector<MovedPackage> packages{};
};

bool is_manifest(const std::string& path);
/// Those of the files that add, remove or move a package.
std::vector<ChangedManifest> changed_manifests(const std::vector<checks::ChangedFile>& files);
/// "left-pad 1.2.0 to 1.3.0"
std::string describe(const MovedPackage& package);

}  // namespace holdfast::sides
