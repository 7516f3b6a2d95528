#pragma once
// Asks CMake itself about a project, through its File API.

#include <set>
#include <string>
#include <vector>

#include <holdfast/base/result.hpp>

namespace holdfast::gate::init {

using Switches = std::set<std::string>;

struct CMakeProgram {
  std::string name{};
  std::string file{};                  ///< relative to the build folder, unless it lands outside that
  std::vector<std::string> sources{};  ///< relative to the project
  std::string libraries{};             ///< all that it links, a line each
};

struct CMakeModel {
  std::vector<CMakeProgram> programs{};
  Switches off{};  ///< the options in the cache that are off
};

/// Configures the project in `folder` for Release, somewhere else, with these options on. A failure gives
/// CMake's reason.
Result<CMakeModel> configure_cmake(const std::string& folder, const Switches& switches);

}  // namespace holdfast::gate::init
