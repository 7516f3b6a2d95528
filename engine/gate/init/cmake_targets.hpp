#pragma once

#include <set>

#include "engine/gate/init/cmake_script.hpp"
#include "engine/gate/init/sources.hpp"

namespace holdfast::gate::init::cmake {

/// Stand for the project's folder and the build folder in the paths below.
inline const std::string source_top = "/<source>";
inline const std::string binary_top = "/<binary>";

struct Target {
  bool executable = false;
  Guard guard{};
  std::vector<std::string> sources{};  ///< relative to the project
  std::vector<std::string> links{};
  std::string folder{};  ///< where its file lands; it may hold `unknown`
  std::string file{};
};

struct Targets {
  std::map<std::string, Target> by_name{};
  std::set<std::string> scripts{};  ///< the files that were read
};

/// Walks the CMakeLists.txt in `folder` and all that it takes in, through every branch that options can
/// reach.
Targets read_targets(const Sources& sources, const std::string& folder);

}  // namespace holdfast::gate::init::cmake
