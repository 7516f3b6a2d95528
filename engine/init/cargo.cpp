#include <algorithm>
#include <set>

#include "engine/base/text.hpp"
#include "engine/init/suites.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::gate::init {
namespace {

/// The text of each [[bench]] table, without comments.
std::vector<std::string> bench_tables(std::string_view manifest) {
  static const Regex comment("#.*"), table(R"((?m)^[ \t]*\[\[bench\]\].*((?:\n[ \t]*(?:[^\[\s].*)?$)*))");
  const std::string code = comment.replace_all(manifest, "");
  std::vector<std::string> tables;
  for (const auto& match : table.find_all(code)) tables.emplace_back(match[1]);
  return tables;
}

/// Cargo passes over a benchmark whose features are off. They are only switched on if it would run none,
/// because a feature may need what is not installed, or change what the others measure.
std::vector<std::string> needed_features(const std::vector<std::string>& tables) {
  static const Regex required(R"(required-features\s*=\s*\[([^\]]*)\])");
  static const Regex feature(R"(["']([^"']+)["'])");
  std::set<std::string> features;
  for (const auto& table : tables) {
    const auto list = required.find(table);
    if (list.empty()) return {};
    for (const auto& match : feature.find_all(list[1])) features.emplace(match[1]);
  }
  return {features.begin(), features.end()};
}

}  // namespace

void find_cargo(const Sources& sources, Found& found) {
  static const Regex package(R"((?m)^\s*\[package\])");
  static const Regex no_discovery(R"((?m)^\s*autobenches\s*=\s*false)");
  static const Regex discovered(R"(^benches/([^/]+|[^/]+/main)\.rs$)");
  static const Regex unstable(R"((?m)^\s*#!\[feature\([^)]*\btest\b)");
  static const Regex old_criterion(
      R"re(\bcriterion(\s*=\s*|(\]|\s*=\s*\{[^}]*)\s*version\s*=\s*)"[=^~]?0\.[0-3]\b)re");
  for (const auto& path : sources.named("Cargo.toml")) {
    const std::string manifest = sources.text(path);
    if (!package.found_in(manifest)) continue;
    const std::string crate = folder_of(path);
    std::vector<std::string> files;
    for (const auto& file : sources.named("*.rs")) {
      if (file.starts_with(inside(crate, "benches")) && discovered.found_in(below(crate, file)))
        files.push_back(file);
    }
    const auto tables = bench_tables(manifest);
    if (tables.empty() && (files.empty() || no_discovery.found_in(manifest))) continue;

    // In a member's folder cargo takes that member, so a workspace needs no flag.
    Suite suite{.label = crate.empty() ? "cargo" : name_of(crate),
                .harness = "Cargo",
                .cwd = crate,
                .run = {"cargo", "bench"}};
    if (const auto features = needed_features(tables); !features.empty())
      suite.run.push_back("--features=" + join(features, ","));
    suite.setup = {shell_join(suite.run) + " --no-run"};
    // libtest's #[bench] is unstable, and this lets a stable compiler build it.
    if (std::ranges::any_of(files, [&](const auto& file) { return unstable.found_in(sources.text(file)); }))
      suite.env["RUSTC_BOOTSTRAP"] = "1";
    suite.counts_allocations = std::ranges::any_of(
        files, [&](const auto& file) { return contains(sources.text(file), "AllocProfiler"); });
    // libtest and Criterion before 0.4 cannot measure a benchmark in under seconds.
    if (suite.env.contains("RUSTC_BOOTSTRAP") || old_criterion.found_in(manifest)) suite.budget = "30m";
    found.suites.push_back(std::move(suite));
  }
}

Recipes cargo_tests(const Sources& sources) {
  static const Regex workspace(R"((?m)^\s*\[workspace\])");
  if (!sources.has("Cargo.toml")) return {};
  Suite suite{.run = {"cargo", "test"}};
  if (workspace.found_in(sources.text("Cargo.toml"))) suite.run.emplace_back("--workspace");
  suite.setup = {shell_join(suite.run) + " --no-run"};
  return {suite};
}

std::vector<Package> cargo_packages(const Sources& sources) {
  static const Regex named(
      R"re((?m)^\s*\[package\][^\[]*?(?:\[[^\]]*\][^\[]*?)*?^\s*name\s*=\s*["']([\w-]+))re"),
      members(R"((?m)^\s*members\s*=\s*\[([^\]]*)\])"), quoted(R"(["']([^"']+)["'])"),
      by_path(R"(\bpath\s*=\s*["']([^"']+))"), has_tests(R"(#\[(?:\w+::)*\w*test|//[/!] ?```|\[doc\s*=)");
  const std::string top = sources.text("Cargo.toml");
  const auto listed = members.find(top);
  if (listed.empty()) return {};
  std::vector<std::string> globs{""};
  for (const auto& match : quoted.find_all(listed[1])) globs.push_back(inside("", match[1]));
  // What a member depends on by its path is a member too.
  for (const auto& path : sources.named("Cargo.toml")) {
    const std::string manifest = sources.text(path);
    for (const auto& match : by_path.find_all(manifest)) globs.push_back(inside(folder_of(path), match[1]));
  }
  std::set<std::optional<std::string>> with_tests;
  for (const auto& path : sources.named("*.rs")) {
    if (has_tests.found_in(sources.text(path)) || contains("/" + path, "/tests/"))
      with_tests.insert(sources.nearest_with(folder_of(path), "Cargo.toml"));
  }
  std::vector<Package> packages;
  for (const auto& path : sources.named("Cargo.toml")) {
    const std::string manifest = sources.text(path), folder = folder_of(path);
    const auto name = named.find(manifest);
    if (name.empty() ||
        std::ranges::none_of(globs, [&](const auto& glob) { return fits_folder(glob, folder); }))
      continue;
    packages.push_back({std::string(name[1]), folder});
    if (with_tests.contains(folder))
      packages.back().tests = {{.setup = {"cargo test --workspace --no-run"},
                                .run = {"cargo", "test", "--package", std::string(name[1])}}};
  }
  return packages;
}

}  // namespace holdfast::gate::init
