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
  bool has_failed = false;           ///< a check was written whose command did not work here
  bool can_install = true;  ///< false if the tests worked only with the packages that are here already
};

/// What one run of a test command showed.
struct SuiteTrial {
  Seconds setup{};
  Seconds run{};
  int passed = 0;
  int failed = 0;
  std::string problem{};  ///< empty if the command passed, or only single tests failed
  bool is_idle = false;   ///< it passed without running any test
};
using TrySuite = std::function<SuiteTrial(const checks::CheckConfig&)>;

/// A first holdfast.yml for the project that has these files. Without `try_suite` nothing is run, and the
/// time limits are guesses.
InitialConfig initial_config_for(const Files& files, const TrySuite& try_suite = {});

struct InitialJob {
  std::string path{};  ///< from the repository's root
  std::string yaml{};
  std::string next{};  ///< what is left to do by hand, if anything
};

/// The names of the CI systems for which a job can be written.
std::vector<std::string> ci_systems();
/// A job that runs the gate in `folder`. `source` is OWNER/REPOSITORY@REF, or empty for a placeholder.
InitialJob initial_job_for(const std::string& system, const std::string& source,
                           const std::filesystem::path& top, const std::string& folder);

}  // namespace holdfast::gate
