#include <algorithm>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/gate/init/cmake_targets.hpp"
#include "engine/gate/init/suites.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::gate::init {
namespace {

constexpr std::string_view google_benchmark = "Google Benchmark";
constexpr std::string_view catch2 = "Catch2";

/// Everything that a target links, also through the project's own libraries, a line each.
std::string linked_by(const cmake::Targets& targets, const cmake::Target& target) {
  std::vector<std::string> names = target.links;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const auto library = targets.by_name.find(names[i]);
    if (library == targets.by_name.end()) continue;
    for (const auto& name : library->second.links) {
      if (std::ranges::find(names, name) == names.end()) names.push_back(name);
    }
  }
  return join(names, "\n");
}

/// Empty for a program with no benchmarks. Linking a harness is not enough: some do so and have a main of
/// their own.
std::string_view harness_of(const std::string& code, const std::string& links) {
  static const Regex registers(
      R"((?m)^[^/\n]*\b(BENCHMARK(_[A-Z0-9_]+)?\s*[({]|RegisterBenchmark\s*\(|benchmark::State\b))");
  static const Regex links_google(R"((?im)(^|::|/lib)(google_?|g)?benchmark(_main)?(\.a|\.so)?$)");
  static const Regex includes_google(R"(benchmark/benchmark\.h|benchmark::State\b)");
  static const Regex uses_catch(R"((?im)^catch2|#\s*include\s*[<"](.*/)?catch(2/|\w*\.hpp))");
  const bool registered = registers.found_in(code);
  if (registered && includes_google.found_in(code)) return google_benchmark;
  if (registered && (uses_catch.found_in(links) || uses_catch.found_in(code))) return catch2;
  const bool runs_harness = registered || code.empty() || contains(links, "benchmark_main");
  return runs_harness && links_google.found_in(links) ? google_benchmark : "";
}

/// Catch2 runs a hidden test case only when it is asked for.
std::string hiding_tag(const std::string& code) {
  static const Regex hidden(
      R"((?i)\[(!benchmark)\]|\[\.(?:\]\[)?(bench\w*|perf\w*)\]|\[(bench\w*|perf\w*)\]\[\.\])");
  const auto match = hidden.find(code);
  return match.empty() ? "" : fmt::format("[{}{}{}]", match[1], match[2], match[3]);
}

/// holdfast never counts .holdfast as a change to the tree, and the .gitignore hides the build from git.
Suite cmake_suite(const std::string& project, const std::string& name, const cmake::Target& target,
                  const cmake::Switches& switches) {
  const std::string build =
      inside(".holdfast", project.empty() ? "build" : "build-" + replace_all(project, "/", "-"));
  std::vector<std::string> configure{"cmake", "-S",  project.empty() ? "." : below("", project),
                                     "-B",    build, "-DCMAKE_BUILD_TYPE=Release"};
  // Line tables let a profile name the line, and change no code.
  for (const char* language : {"C", "CXX"})
    configure.push_back(fmt::format("-DCMAKE_{}_FLAGS_RELEASE=-O3 -DNDEBUG -g1", language));
  for (const auto& [option, on] : switches)
    configure.push_back(fmt::format("-D{}={}", option, on ? "ON" : "OFF"));
  // With no count, make would start every compiler at once.
  Suite suite{.label = name,
              .setup = {shell_join(configure), "echo '*' > " + shell_quote(build + "/.gitignore"),
                        shell_join({"cmake", "--build", build, "--target", name}) + " --parallel $(nproc)"}};
  std::string path = replace_all(inside(target.folder, target.file), "$<CONFIG>", "Release");
  path = replace_all(replace_all(path, cmake::binary_top, build), cmake::source_top, ".");
  if (contains(path, "<") || path.starts_with('/')) {
    // Only the build will tell where it lands.
    path = fmt::format("{}/{}.link", build, name);
    suite.setup.push_back(
        fmt::format(R"sh(ln -sf "$(find "$PWD"/{} -type f -name {} | head -n 1)" {})sh", shell_quote(build),
                    shell_quote(contains(target.file, "<") ? name : target.file), shell_quote(path)));
  }
  suite.run = {path};
  return suite;
}

void add_cmake_suites(const Sources& sources, const std::string& project, const cmake::Targets& targets,
                      Found& found) {
  struct Program {
    std::string name;
    const cmake::Target* target;
    std::string_view harness;
    std::string tag;
  };
  std::vector<Program> programs;
  for (const auto& [name, target] : targets.by_name) {
    if (!target.executable || contains(name, cmake::unknown)) continue;
    std::string code;
    for (const auto& path : target.sources) code += sources.text(path) + "\n";
    const auto harness = harness_of(code, linked_by(targets, target));
    if (!harness.empty())
      programs.push_back({name, &target, harness, harness == catch2 ? hiding_tag(code) : ""});
  }
  const auto is_optional = [](const Program& program) { return program.target->guard.needs_library; };
  if (!std::ranges::all_of(programs, is_optional)) {
    for (const auto& program : programs) {
      if (is_optional(program))
        found.notes.push_back(
            fmt::format("{} was left out: it is built only where a library is installed", program.name));
    }
    std::erase_if(programs, is_optional);
  }
  // The checks share a build folder, and one set of options keeps them from rebuilding each other's work.
  cmake::Switches shared;
  for (const auto& program : programs)
    shared.insert(program.target->guard.switches.begin(), program.target->guard.switches.end());
  for (const auto& program : programs) {
    auto switches = program.target->guard.switches;
    switches.insert(shared.begin(), shared.end());
    Suite& suite = found.suites.emplace_back(cmake_suite(project, program.name, *program.target, switches));
    suite.harness = program.harness;
    if (!program.tag.empty()) suite.run.push_back(program.tag);
  }
}

}  // namespace

void find_cmake(const Sources& sources, Found& found) {
  static const Regex stands_alone(R"((?im)^\s*project\s*\()");
  auto lists = sources.named("CMakeLists.txt");
  std::stable_sort(lists.begin(), lists.end(),
                   [](const auto& a, const auto& b) { return a.size() < b.size(); });
  std::set<std::string> read;
  // Some projects keep their benchmarks in a CMake project of its own, which the top one does not take in.
  for (const auto& path : lists) {
    const std::string project = folder_of(path);
    if (read.contains(path) || (!project.empty() && !stands_alone.found_in(sources.text(path)))) continue;
    auto targets = cmake::read_targets(sources, project);
    const std::size_t before = found.suites.size();
    add_cmake_suites(sources, project, targets, found);
    if (project.empty() && found.suites.size() > before) return;
    read.merge(targets.scripts);
  }
}

Recipes cmake_tests(const Sources& sources) {
  static const Regex adds_test(R"((?im)^\s*(?:\w*add_test|\w+_discover_tests|gtest_add_tests)\s*\()");
  static const Regex option(
      R"re((?m)^\s*(?i:option)\s*\(\s*((?:\w+_)?TEST(?:S|ING)?)\s+"[^"]*"\s*(?:OFF)?\s*\))re");
  auto scripts = sources.named("CMakeLists.txt");
  for (auto& path : sources.named("*.cmake")) scripts.push_back(std::move(path));
  if (!sources.has("CMakeLists.txt") ||
      std::ranges::none_of(scripts, [&](const auto& path) { return adds_test.found_in(sources.text(path)); }))
    return {};
  const std::string build = ".holdfast/tests", top = sources.text("CMakeLists.txt");
  const auto recipe = [&](const std::string& options) {
    return Suite{.setup = {fmt::format("cmake -S . -B {}{}", build, options),
                           fmt::format("echo '*' > {}/.gitignore", build),
                           fmt::format("cmake --build {} --parallel $(nproc)", build)},
                 .run = {"ctest", "--test-dir", build, "--output-on-failure"}};
  };
  // Of several options, the one with the shortest name switches the tests on, and the others add dearer ones.
  std::string_view shortest;
  for (const auto& match : option.find_all(top)) {
    if (shortest.empty() || match[1].size() < shortest.size()) shortest = match[1];
  }
  static const Regex is_main_switch(R"((?:^|_)(?:BUILD|ENABLE|WITH)_(?:UNIT_?)?TEST|^[^_]+_TEST)");
  return {recipe(is_main_switch.found_in(shortest) ? fmt::format(" -D{}=ON", shortest) : "")};
}

}  // namespace holdfast::gate::init
