#pragma once
// Finds a project's benchmarks and tests by reading its files.

#include <map>
#include <set>
#include <string>
#include <vector>

#include "engine/init/initial_config.hpp"
#include "engine/init/sources.hpp"

namespace holdfast::gate::init {

/// What one check needs to know.
struct Suite {
  std::string label{};    ///< tells it from the project's other suites
  std::string harness{};  ///< for people: "Google Benchmark"
  std::string cwd{};
  std::map<std::string, std::string> env{};
  std::vector<std::string> setup{};  ///< shell commands, each of which must succeed
  std::vector<std::string> run{};    ///< as its authors run it
  std::string budget = "5m";
  bool counts_allocations = false;
  bool is_lower_better = false;  ///< whatever a number's unit
  bool sets_up_at_top = false;   ///< and not in `cwd`
};

struct Found {
  std::vector<Suite> suites{};
  std::vector<std::string> notes{};  ///< benchmarks that were seen and left out, and what may stop a suite
  bool can_install = true;
};

void find_cmake(const Sources& sources, Found& found);
void find_cargo(const Sources& sources, Found& found);
void find_go(const Sources& sources, Found& found);
void find_pytest(const Sources& sources, Found& found);
void find_asv(const Sources& sources, Found& found);
void find_npm(const Sources& sources, Found& found);

/// Appends a check for each of the project's benchmark suites to `initial`.
void add_bench_checks(const Sources& sources, InitialConfig& initial);

/// Ways to run the tests of the project's top folder, the best first; none if it is no such project. Each
/// must work in a fresh checkout, as the base is.
using Recipes = std::vector<Suite>;
Recipes cmake_tests(const Sources& sources);
Recipes cargo_tests(const Sources& sources);
Recipes go_tests(const Sources& sources);
Recipes python_tests(const Sources& sources);
Recipes npm_tests(const Sources& sources);

/// One of a workspace's packages, or of a tree's modules.
struct Package {
  std::string name{};  ///< by which the others import it
  std::string folder{};
  Recipes tests{};
};
std::vector<Package> cargo_packages(const Sources& sources);
std::vector<Package> go_packages(const Sources& sources);
std::vector<Package> python_packages(const Sources& sources);
std::vector<Package> npm_packages(const Sources& sources);

/// For each package, the folders of the others that it does not use, even by way of a third.
std::vector<std::vector<std::string>> unrelated_folders(const Sources& sources,
                                                        const std::vector<Package>& packages);

/// A program that the suite starts and that is not installed; empty if there is none.
std::string missing_program(const Suite& suite);
std::string needs_program(const std::string& check, const std::string& program);
std::string unused_name(std::string_view prefix, const std::string& label, std::set<std::string>& taken);
std::string commented_out(const std::string& yaml);

/// Appends a test step and a scheduled hunt for each of the project's build systems to `initial`.
void add_test_checks(const Sources& sources, const TrySuite& try_suite, InitialConfig& initial);

/// The keys `cwd`, `env`, `setup` and `run`.
std::string yaml_command(const Suite& suite);

}  // namespace holdfast::gate::init
