#pragma once
// Finds a project's benchmarks by reading its files. Nothing is built or run.

#include <map>
#include <string>
#include <vector>

#include "engine/gate/init/initial_config.hpp"
#include "engine/gate/init/sources.hpp"

namespace holdfast::gate::init {

/// What one bench check needs to know.
struct Suite {
  std::string label{};    ///< tells it from the project's other suites
  std::string harness{};  ///< for people: "Google Benchmark"
  std::string cwd{};
  std::map<std::string, std::string> env{};
  std::vector<std::string> setup{};  ///< shell commands, each of which must succeed
  std::vector<std::string> run{};    ///< as its authors run it
  std::string budget = "5m";
};

struct Found {
  std::vector<Suite> suites{};
  std::vector<std::string> notes{};  ///< benchmarks that were seen and left out, and what may stop a suite
};

void find_cmake(const Sources& sources, Found& found);
void find_cargo(const Sources& sources, Found& found);
void find_go(const Sources& sources, Found& found);
void find_pytest(const Sources& sources, Found& found);
void find_npm(const Sources& sources, Found& found);

/// Appends a check for each of the project's benchmark suites to `initial`.
void add_bench_checks(const Files& files, InitialConfig& initial);

}  // namespace holdfast::gate::init
