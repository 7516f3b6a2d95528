#pragma once

#include <string>
#include <vector>

#include "engine/gate/project.hpp"

namespace holdfast::gate {

struct InitialBench {
  std::string check{};
  std::string harness{};
  std::string command{};
};

struct InitialConfig {
  std::string yaml{};
  std::vector<std::string> found{};  ///< the build systems that it has a check of the tests for
  std::vector<InitialBench> benchmarks{};
  std::vector<std::string> notes{};  ///< what was left out, or may stop a check
};

/// A first holdfast.yml for the project that has these files.
InitialConfig initial_config_for(const Files& files);

}  // namespace holdfast::gate
