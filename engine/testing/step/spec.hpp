#pragma once

#include <holdfast/checks/flake/spec.hpp>

namespace holdfast::checks::step {

/// Lets one change drop tests that are protected.
struct Accept {
  std::string test{};
  std::string reason{};
  Place place{};
};

struct Spec {
  /// Its `runs` and `jobs` are not used.
  flake::Spec suite{.budget = Seconds(300), .new_test_runs = 20};
  bool has_fixed_repeats = false;  ///< the user has chosen how many extra runs new tests get
  int retries = 3;
  bool passes_unexplained = false;  ///< whether a flake that the base has not shown lets a red run pass
  bool protects_tests = false;
  std::vector<Accept> accepts{};

  /// For all work after the first run.
  Seconds budget() const { return suite.budget.value_or(Seconds(0)); }
};

}  // namespace holdfast::checks::step
