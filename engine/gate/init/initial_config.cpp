#include "engine/gate/init/initial_config.hpp"

#include <array>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/gate/init/suites.hpp"

namespace holdfast::gate {
namespace {

struct Ecosystem {
  std::string_view name;
  std::string_view marker;   ///< a file at the top of such a project
  std::string_view holding;  ///< a pattern that the file must match
  std::string_view setup;
  std::string_view test;
  std::string_view bench;
};

// The first row of each name that fits is used.
constexpr std::array<Ecosystem, 12> ecosystems{{
    {"CMake", "CMakeLists.txt", "", "cmake -S . -B build && cmake --build build",
     "[ctest, --test-dir, build]", "[build/bench]"},
    {"Cargo", "Cargo.toml", "", "cargo test --no-run", "[cargo, test]", "[cargo, bench]"},
    {"Go", "go.mod", "", "", "[go, test, -count=1, ./...]", "[go, test, -run=NONE, -bench=., ./...]"},
    {"Python", "pyproject.toml", "", "", "[python3, -m, pytest]", "[python3, -m, pytest, --benchmark-only]"},
    {"Python", "setup.py", "", "", "[python3, -m, pytest]", "[python3, -m, pytest, --benchmark-only]"},
    {"Python", "pytest.ini", "", "", "[python3, -m, pytest]", "[python3, -m, pytest, --benchmark-only]"},
    {"Python", "requirements.txt", "", "", "[python3, -m, pytest]",
     "[python3, -m, pytest, --benchmark-only]"},
    {"Node", "package.json", R"re("test"\s*:\s*"(node --test"|echo ..Error: no test))re", "",
     "[node, --test]", "[node, bench.js]"},
    {"Node", "package.json", R"("test"\s*:)", "", "[npm, test]", "[node, bench.js]"},
    {"Node", "package.json", "", "", "[node, --test]", "[node, bench.js]"},
    {"Make", "Makefile", R"((?m)^test\s*:)", "make", "[make, test]", "[./bench]"},
    {"Make", "Makefile", R"((?m)^check\s*:)", "make", "[make, check]", "[./bench]"},

}};

/// Fails until it is edited, because a gate that cannot fail is worse than none.
constexpr Ecosystem unknown_project{
    "", "", "", "", "echo 'put your test command in holdfast.yml' >&2; exit 1", "[./bench]"};

std::vector<Ecosystem> ecosystems_in(const Files& files) {
  std::vector<Ecosystem> found;
  for (const auto& row : ecosystems) {
    // Beside another build system, a Makefile is usually a wrapper around it.
    if (!found.empty() && (found.back().name == row.name || row.name == "Make")) continue;
    const auto text = files.read(std::string(row.marker));
    if (text && Regex(row.holding).found_in(*text)) found.push_back(row);
  }
  return found;
}

}  // namespace

InitialConfig initial_config_for(const Files& files) {
  auto found = ecosystems_in(files);
  InitialConfig initial{
      .yaml =
          "# What this project promises. `holdfast check` runs every check below.\n"
          "version: 1\ndefaults:\n  timeout: 10m                  # for one run\nchecks:\n"};
  for (const auto& row : found) initial.found.emplace_back(row.name);
  gate::init::add_bench_checks(files, initial);
  if (found.empty() && initial.benchmarks.empty()) found.push_back(unknown_project);
  const auto setup_line = [](const Ecosystem& row, std::string_view indent) {
    return row.setup.empty() ? "" : fmt::format("{}setup: {}\n", indent, row.setup);
  };
  for (const auto& row : found) {
    initial.yaml += fmt::format(
        "  {}tests:\n    kind: flake                 # the tests must end the same way every time\n{}    "
        "run: {}\n"
        "    runs: 20                    # no failure in 20 puts the rate below 14%\n\n",
        found.size() > 1 ? lower(row.name) + "-" : "", setup_line(row, "    "), row.test);
  }
  if (initial.benchmarks.empty()) {
    initial.yaml += fmt::format(
        "  # speed:\n  #   kind: bench               # `holdfast repeat --verbose -- COMMAND` lists the "
        "numbers\n{}  #   run: {}\n"
        "  #   hold:\n  #     \"*\": {{ regress: 5% }}    # against the base commit\n\n",
        setup_line(found.front(), "  #   "), found.front().bench);
  }
  initial.yaml +=
      "  # results:\n"
      "  #   kind: record              # `holdfast update` records the output, which must then reproduce\n"
      "  #   run: [./report, data.csv]\n";
  return initial;
}

}  // namespace holdfast::gate
