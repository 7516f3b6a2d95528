#pragma once

#include <optional>
#include <string>
#include <vector>

#include <holdfast/checks/common.hpp>

namespace holdfast::checks::flake {

struct Quarantined {
  std::string test{};  ///< an id, or a glob of ids
  Date until{};
  std::string reason{};
  std::optional<double> max_rate{};
  Place place{};
  std::string owner{};
  std::string ticket{};  ///< an address, or any other reference
  bool mute = false;     ///< it also covers a test that always fails, if it does so on the base
};

/// The words to add to the command of a runner that has no adapter.
struct Template {
  std::vector<std::string> report{};
  std::vector<std::string> select{};  ///< with {name}, {class}, {id} or {pattern}
  std::vector<std::string> shuffle{};
  std::vector<std::string> twice{};
  std::vector<std::string> shard{};
};

struct Spec {
  CheckConfig common{};
  int runs = 20;
  int jobs = 1;
  std::optional<Seconds> budget{};
  std::string report{};  ///< a path or glob relative to the tree; empty for HOLDFAST_REPORT or stdout
  int min_tests = 0;
  std::vector<Quarantined> quarantine{};
  std::string runner{};  ///< an adapter's name, "none", or empty to detect it
  std::optional<Template> runner_template{};
  std::optional<bool> shuffle{};  ///< by default, wherever the seed replays the order
  int new_test_runs = 0;
  std::string keep_logs{};     ///< a folder for every run's log, relative to the tree
  std::string keep_samples{};  ///< a folder for one passing log, and a few of each failure
  bool twice = true;           ///< whether tests are also run two times in one process
};

}  // namespace holdfast::checks::flake
