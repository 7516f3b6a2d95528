#include <algorithm>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "engine/base/json.hpp"
#include "engine/base/text.hpp"
#include "engine/digest/sha256.hpp"
#include "engine/init/suites.hpp"
#include "engine/process/system.hpp"
#include "engine/store/files.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::gate::init {
namespace {

constexpr std::string_view google_benchmark = "Google Benchmark";
constexpr std::string_view catch2 = "Catch2";

// With no count, make would start every compiler at once.
constexpr std::string_view in_parallel = "--parallel $(getconf _NPROCESSORS_ONLN)";

using Switches = std::set<std::string>;

struct CMakeProgram {
  std::string name{};
  std::string file{};                  ///< relative to the build folder, unless it lands outside that
  std::vector<std::string> sources{};  ///< relative to the project
  std::string libraries{};             ///< all that it links, a line each
};

struct CMakeModel {
  std::vector<CMakeProgram> programs{};
  Switches off{};  ///< the options in the cache that are off
};

Json reply_in(const std::filesystem::path& file) { return *parse_json(store::read_file(file, 256 << 20)); }

CMakeProgram program_of(const Json& target) {
  CMakeProgram program{target.at("name"), target.at("artifacts").at(0).at("path")};
  for (const auto& source : target.at("sources")) program.sources.push_back(source.at("path"));
  for (const auto& fragment : target.value("/link/commandFragments"_json_pointer, Json::array()))
    program.libraries += fragment.at("fragment").get<std::string>() + "\n";
  return program;
}

CMakeModel model_in(const std::filesystem::path& replies) {
  // Of several, the one with the greatest name is current.
  const Json index = reply_in(std::ranges::max(store::glob_files(replies, "index-*.json"))).at("reply");
  const auto object = [&](const Json& reference) {
    return reply_in(replies / reference.at("jsonFile").get<std::string>());
  };
  const Json cache = object(index.at("cache-v2")), codemodel = object(index.at("codemodel-v2"));
  CMakeModel model;
  for (const auto& entry : cache.at("entries")) {
    if (entry.at("type") == "BOOL" &&
        is_any(lower(entry.at("value").get<std::string>()), "off", "false", "no", "0", ""))
      model.off.insert(entry.at("name").get<std::string>());
  }
  for (const auto& reference : codemodel.at("configurations").at(0).at("targets")) {
    if (const Json target = object(reference); target.at("type") == "EXECUTABLE")
      model.programs.push_back(program_of(target));
  }
  return model;
}

/// Configures the project in `folder` for Release, somewhere else, with these options on, and reads the reply
/// of CMake's File API. A failure gives CMake's reason.
Result<CMakeModel> configure_cmake(const std::string& folder, const Switches& switches) try {
  // A project keeps its build folder, so that its compilers are tried only once.
  const auto build = process::scratch_folder() / ("cmake-" + digest::sha256(folder)),
             api = build / ".cmake/api/v1";
  for (const char* query : {"cache-v2", "codemodel-v2"}) store::write_file(api / "query" / query, "");
  std::vector<std::string> argv{"cmake", "-S", "./" + folder, "-B", build, "-DCMAKE_BUILD_TYPE=Release"};
  static std::map<std::string, Switches> switched;
  for (const auto& option : std::exchange(switched[folder], switches)) argv.push_back("-U" + option);
  for (const auto& option : switches) argv.push_back("-D" + option + "=ON");
  process::SystemRunner runner;
  const auto ran = process::capture(runner, {.argv = argv, .timeout = Seconds(600)});
  if (ran.outcome.succeeded()) return model_in(api / "reply");
  static const Regex error(R"(CMake Error.*\n\s*(.*))");
  const auto match = error.find(ran.err);
  return Failure{match.empty() ? ran.outcome.describe() : std::string(match[1])};
} catch (const Json::exception&) {
  return Failure{"its reply is not in a known form"};
}

bool registers_benchmarks(const std::string& code) {
  static const Regex registers(
      R"((?m)^[^/\n]*\b(BENCHMARK(_[A-Z0-9_]+)?\s*[({]|RegisterBenchmark\s*\(|benchmark::State\b))");
  return contains(lower(code), "benchmark") && registers.found_in(code);
}

/// Empty for a program with no benchmarks. Linking a harness is not enough: some do so and have a main of
/// their own.
std::string_view harness_of(const std::string& code, const std::string& libraries) {
  static const Regex links_google(R"((?m)(^-l|lib)benchmark(_main)?d?(\.|$))");
  static const Regex includes_google(R"(benchmark/benchmark\.h|benchmark::State\b)");
  static const Regex uses_catch(R"((?im)libcatch2|#\s*include\s*[<"](.*/)?catch(2/|\w*\.hpp))");
  if (!registers_benchmarks(code)) return "";
  if (includes_google.found_in(code)) return google_benchmark;
  if (uses_catch.found_in(libraries) || uses_catch.found_in(code)) return catch2;
  return links_google.found_in(libraries) ? google_benchmark : "";
}

std::string cmake_scripts(const Sources& sources) {
  std::string scripts;
  for (const char* glob : {"CMakeLists.txt", "*.cmake"}) {
    for (const auto& path : sources.named(glob)) scripts += sources.text(path) + "\n";
  }
  return scripts;
}

/// The project's own options that are off and whose names fit, the shortest first. Those of the libraries
/// that it takes in are left alone.
std::vector<std::string> options_like(const Regex& name, const CMakeModel& model, const Sources& sources) {
  static const Regex negative(
      R"((?i)(^|_)(NO|DISABLE|SKIP|WITHOUT|SYSTEM|EXTERNAL|INSTALL|FETCH|DOWNLOAD)_)");
  const std::string scripts = cmake_scripts(sources);
  std::vector<std::string> options;
  std::ranges::copy_if(model.off, std::back_inserter(options), [&](const std::string& option) {
    // Many are spelled ${PROJECT_NAME}_BUILD_TESTS.
    return name.found_in(option) && !negative.found_in(option) &&
           (contains(scripts, option) ||
            contains(scripts, "}" + option.substr(std::min(option.find('_'), option.size() - 1))));
  });
  std::ranges::stable_sort(options, {}, &std::string::size);
  return options;
}

/// Of several options, the one with the shortest name switches the tests on, and the others add dearer ones.
Switches test_switch(const CMakeModel& model, const Sources& sources) {
  static const Regex tests(R"((?i)((^|_)(BUILD|ENABLE|WITH)_(UNIT_?)?|^[^_]+_)TEST(S|ING)?$)");
  const auto options = options_like(tests, model, sources);
  return options.empty() ? Switches{} : Switches{options.front()};
}

/// Catch2 runs a hidden test case only when it is asked for.
std::string hiding_tag(const std::string& code) {
  static const Regex hidden(
      R"((?i)\[(!benchmark)\]|\[\.(?:\]\[)?(bench\w*|perf\w*)\]|\[(bench\w*|perf\w*)\]\[\.\])");
  const auto match = hidden.find(code);
  return match.empty() ? "" : fmt::format("[{}{}{}]", match[1], match[2], match[3]);
}

/// holdfast never counts .holdfast as a change to the tree, and the .gitignore hides the build from git.
Suite cmake_suite(const std::string& project, const CMakeProgram& program, const Switches& switches) {
  const std::string build =
      inside(".holdfast", project.empty() ? "build" : "build-" + replace_all(project, "/", "-"));
  std::vector<std::string> configure{"cmake", "-S",  project.empty() ? "." : below("", project),
                                     "-B",    build, "-DCMAKE_BUILD_TYPE=Release"};
  // Line tables let a profile name the line, and change no code.
  for (const char* language : {"C", "CXX"})
    configure.push_back(fmt::format("-DCMAKE_{}_FLAGS_RELEASE=-O3 -DNDEBUG -g1", language));
  for (const auto& option : switches) configure.push_back(fmt::format("-D{}=ON", option));
  const std::filesystem::path file = inside(build, program.file);
  return {
      .label = program.name,
      .setup = {shell_join(configure), "echo '*' > " + shell_quote(build + "/.gitignore"),
                fmt::format("{} {}", shell_join({"cmake", "--build", build, "--target", program.name}),
                            in_parallel)},
      .run = {file.is_absolute() ? "./" + file.lexically_proximate(std::filesystem::current_path()).string()
                                 : file.string()}};
}

std::vector<Suite> suites_in(const Sources& sources, const std::string& project, const CMakeModel& model,
                             const Switches& switches) {
  std::vector<Suite> suites;
  for (const auto& program : model.programs) {
    std::string code;
    for (const auto& path : program.sources) code += sources.text(inside(project, path)) + "\n";
    const auto harness = harness_of(code, program.libraries);
    if (harness.empty()) continue;
    Suite& suite = suites.emplace_back(cmake_suite(project, program, switches));
    suite.harness = harness;
    if (harness == catch2 && !hiding_tag(code).empty()) suite.run.push_back(hiding_tag(code));
  }
  return suites;
}

/// Switches on the options that name benchmarks and, if that brings none, the tests', which may bring more
/// options.
Result<std::vector<Suite>> cmake_suites(const Sources& sources, const std::string& project) {
  static const Regex benchmarks(R"((?i)(^|_)((MICRO)?BENCH(ES|MARKS?|MARKING)?|PERF(ORMANCE)?(_?TESTS?)?)$)");
  for (Switches switches;;) {
    const auto model = configure_cmake(project, switches);
    if (!model) return Failure{model.error()};
    const std::size_t before = switches.size();
    for (const auto& option : options_like(benchmarks, *model, sources)) switches.insert(option);
    if (switches.size() > before) continue;
    auto suites = suites_in(sources, project, *model, switches);
    if (suites.empty()) switches.merge(test_switch(*model, sources));
    if (switches.size() == before) return suites;
  }
}

}  // namespace

void find_cmake(const Sources& sources, Found& found) {
  static const Regex stands_alone(R"((?im)^\s*project\s*\()"), is_code(R"(\.(c|cc|cpp|cxx)$)");
  // Some projects keep their benchmarks in a CMake project of its own, which the top one does not take in.
  std::set<std::string> projects;
  for (const auto& path : sources.paths()) {
    if (!is_code.found_in(path) || !registers_benchmarks(sources.text(path))) continue;
    for (auto folder = sources.nearest_with(folder_of(path), "CMakeLists.txt"); folder;
         folder = folder->empty() ? std::nullopt
                                  : sources.nearest_with(folder_of(*folder), "CMakeLists.txt")) {
      if (folder->empty() || stands_alone.found_in(sources.text(inside(*folder, "CMakeLists.txt"))))
        projects.insert(*folder);
    }
  }
  for (const auto& project : projects) {
    const auto suites = cmake_suites(sources, project);
    if (!suites)
      found.notes.push_back(fmt::format("the benchmarks of {} were left out, as CMake failed: {}",
                                        inside(project, "CMakeLists.txt"), suites.error()));
    if (!suites) continue;
    found.suites.insert(found.suites.end(), suites->begin(), suites->end());
    if (project.empty() && !suites->empty()) return;
  }
}

Recipes cmake_tests(const Sources& sources) {
  static const Regex adds_test(R"((?im)^\s*(?:\w*add_test|\w+_discover_tests|gtest_add_tests)\s*\()");
  if (!sources.has("CMakeLists.txt") || !adds_test.found_in(cmake_scripts(sources))) return {};
  const std::string build = ".holdfast/tests";
  std::string configure = "cmake -S . -B " + build;
  if (const auto model = configure_cmake("", {})) {
    for (const auto& option : test_switch(*model, sources)) configure += fmt::format(" -D{}=ON", option);
  }
  return {{.setup = {configure, fmt::format("echo '*' > {}/.gitignore", build),
                     fmt::format("cmake --build {} {}", build, in_parallel)},
           .run = {"ctest", "--test-dir", build, "--output-on-failure"}}};
}

}  // namespace holdfast::gate::init
