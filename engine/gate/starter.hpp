#pragma once

#include <string>
#include <vector>

#include <holdfast/gate/project.hpp>

namespace holdfast::gate {

struct Starter {
  std::string yaml{};
  std::vector<std::string> found{};  ///< the build systems that it has checks for
};

/// A first holdfast.yml for the project that has these files.
Starter starter_for(const Files& files);

}  // namespace holdfast::gate
