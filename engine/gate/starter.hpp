#pragma once

#include <string>
#include <vector>

#include <holdfast/gate/project.hpp>

namespace holdfast::gate {

struct StarterBench {
  std::string check{};
  std::string harness{};
  std::string command{};
};

struct Starter {
  std::string yaml{};
  std::vector<std::string> found{};  ///< the build systems that it has a check of the tests for
  std::vector<StarterBench> benchmarks{};
  std::vector<std::string> notes{};  ///< what was left out, or may stop a check
};

/// A first holdfast.yml for the project that has these files.
Starter starter_for(const Files& files);

}  // namespace holdfast::gate
