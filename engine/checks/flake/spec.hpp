#pragma once

#include <optional>
#include <string>
#include <vector>

#include <holdfast/checks/common.hpp>

namespace holdfast::checks::flake {

inline constexpr int most_runs = 10'000'000;
inline constexpr int most_jobs = 256;

struct Quarantined {
  std::string test{};  ///< an id, or a glob of ids
  Date until{};
  std::string reason{};
  std::optional<double> max_rate{};
  Place place{};
};

/// The words to add to the command of a runner that has no preset.
struct Template {
  std::vector<std::string> report{};
  std::vector<std::string> select{};  ///< with {name}, {class}, {id} or {pattern}
  std::vector<std::string> shuffle{};
};

struct Spec {
  Common common{};
  int runs = 20;
  int jobs = 1;
  std::optional<Seconds> budget{};
  std::string report{};  ///< a path or glob relative to the tree; empty for HOLDFAST_REPORT or stdout
  int min_tests = 0;
  std::vector<Quarantined> quarantine{};
  std::string runner{};  ///< a preset's name, "none", or empty to detect it
  std::optional<Template> runner_template{};
  std::optional<bool> shuffle{};  ///< by default, wherever the seed replays the order
  int new_test_runs = 0;
  std::string keep_logs{};     ///< a folder for every run's log, relative to the tree
  std::string keep_samples{};  ///< a folder for one passing log, and a few of each failure
};

/// How many runs to make: those asked for, or as many as bound the rate below `max_rate` if that is more.
/// Throws an Error if the rate is out of range.
int planned_runs(std::optional<int> runs, std::optional<double> max_rate, int otherwise);

}  // namespace holdfast::checks::flake
