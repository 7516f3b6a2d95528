#pragma once

#include <functional>
#include <string>
#include <vector>

#include "engine/gate/project/project.hpp"

namespace holdfast::gate {

struct InitialCheck {
  std::string check{};
  std::string tool{};  ///< its harness or build system
  std::string command{};
  std::string measured{};  ///< "312 tests in 4.1 s"; empty if it was not run
};

struct InitialConfig {
  std::string yaml{};
  std::vector<InitialCheck> tests{};
  std::vector<InitialCheck> benchmarks{};
  std::vector<std::string> notes{};  ///< what was left out, or may stop a check
  bool can_install = true;  ///< false if the tests worked only with the packages that are here already
};

/// What one run of a test command showed.
struct SuiteTrial {
  Seconds setup{};
  Seconds run{};
  int passed = 0;
  int failed = 0;
  std::string problem{};  ///< empty if the command passed, or only single tests failed
};
using TrySuite = std::function<SuiteTrial(const checks::CheckConfig&)>;

/// A first holdfast.yml for the project that has these files. Without `try_suite` nothing is run, and the
/// time limits are guesses.
InitialConfig initial_config_for(const Files& files, const TrySuite& try_suite = {});

}  // namespace holdfast::gate
