#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "engine/init/suites.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::gate::init {
namespace {

Suite go_suite(const std::string& module) {
  return {.label = module.empty() ? "go" : name_of(module),
          .harness = "Go",
          .cwd = module,
          .run = {"go", "test", "-run=NONE", "-bench=.", "-benchmem"},
          .counts_allocations = true};
}

/// Without a go.mod such an import comes from GOPATH, so base and head would get one and the same copy.
bool imports_by_address(const Sources& sources, const std::string& package) {
  static const Regex imports(R"((?m)^import\s*(\([^)]*\)|.*))");
  static const Regex address(R"("[\w-]+\.[\w.-]+/)");
  for (const auto& path : sources.named("*.go")) {
    if (folder_of(path) != package) continue;
    const std::string text = sources.text(path);
    for (const auto& match : imports.find_all(text)) {
      if (address.found_in(match[1])) return true;
    }
  }
  return false;
}

}  // namespace

void find_go(const Sources& sources, Found& found) {
  static const Regex benchmark(R"((?m)^func Benchmark([^a-z(][^(]*)?\(\s*\w*\s*\*\s*\w+\.B\s*\))");
  static const Regex hidden_from_go(R"((^|/)_)");
  std::set<std::string> modules;
  std::set<std::string> loose_packages;
  for (const auto& path : sources.named("*_test.go")) {
    if (hidden_from_go.found_in(path) || !benchmark.found_in(sources.text(path))) continue;
    const auto module = sources.nearest_with(folder_of(path), "go.mod");
    (module ? modules : loose_packages).insert(module.value_or(folder_of(path)));
  }
  for (const auto& module : modules) found.suites.emplace_back(go_suite(module)).run.emplace_back("./...");

  std::vector<std::string> packages;
  for (const auto& package : loose_packages) {
    const std::string path = package.empty() ? "." : "./" + package;
    if (imports_by_address(sources, package)) {
      found.notes.push_back(fmt::format("the Go benchmarks in {} were left out: they need a go.mod", path));
    } else {
      packages.push_back(path);
    }
  }
  if (packages.empty()) return;
  Suite& suite = found.suites.emplace_back(go_suite(""));
  suite.env["GO111MODULE"] = "off";
  suite.run.insert(suite.run.end(), packages.begin(), packages.end());
}

Recipes go_tests(const Sources& sources) {
  static const Regex test(R"((?m)^func (?:Test|Example|Fuzz))");
  const auto has_test = [&](const std::string& path) { return test.found_in(sources.text(path)); };
  return sources.has("go.mod") && std::ranges::any_of(sources.named("*_test.go"), has_test)
             ? Recipes{{.run = {"go", "test", "./..."}}}
             : Recipes{};
}

std::vector<Package> go_packages(const Sources& sources) {
  static const Regex declared(R"((?m)^module\s+"?([^\s"]+))");
  std::set<std::optional<std::string>> with_tests;
  for (const auto& path : sources.named("*_test.go"))
    with_tests.insert(sources.nearest_with(folder_of(path), "go.mod"));
  std::vector<Package> packages;
  for (const auto& path : sources.named("go.mod")) {
    const std::string manifest = sources.text(path), folder = folder_of(path);
    const auto name = declared.find(manifest);
    if (name.empty()) continue;
    packages.push_back({std::string(name[1]), folder});
    if (with_tests.contains(folder))
      packages.back().tests = {{.cwd = folder, .run = {"go", "test", "./..."}}};
  }
  return packages;
}

}  // namespace holdfast::gate::init
