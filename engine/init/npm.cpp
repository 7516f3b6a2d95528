#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "engine/base/json.hpp"
#include "engine/base/text.hpp"
#include "engine/config/document.hpp"
#include "engine/init/suites.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::gate::init {
namespace {

/// The keys of one object in a package.json.
std::set<std::string> keys_in(const Json& package, const char* object) {
  std::set<std::string> keys;
  if (!package.is_object() || !package.contains(object) || !package[object].is_object()) return keys;
  for (const auto& item : package[object].items()) keys.insert(item.key());
  return keys;
}

/// The base is a fresh checkout, with no node_modules. None of these writes a lock file.
std::string install_command(const Sources& sources, const std::string& folder) {
  if (sources.nearest_with(folder, "pnpm-lock.yaml")) return "pnpm install --frozen-lockfile";
  if (sources.nearest_with(folder, "yarn.lock")) return "yarn install --frozen-lockfile";
  return "npm install --no-save --no-audit --no-fund";
}

std::vector<std::string> bench_scripts(const std::set<std::string>& scripts) {
  for (const char* name : {"bench", "benchmark", "benchmarks", "test:bench", "test:benchmark"}) {
    if (scripts.contains(name)) return {name};
  }
  static const Regex part("^bench(marks?)?:");
  static const Regex chore("watch|build|setup|install|clean|save|update|compare|report|prof");
  std::vector<std::string> parts;
  std::copy_if(scripts.begin(), scripts.end(), std::back_inserter(parts),
               [](const std::string& name) { return part.found_in(name) && !chore.found_in(name); });
  return parts;
}

/// The packages that a script imports, but for Node's own.
std::set<std::string> imported_packages(const std::string& script) {
  static const Regex imported(R"((?:\bfrom\s*|\brequire\(\s*)["']((?:@[\w.-]+/)?\w[\w.-]*)["'/])");
  static const Regex built_in(
      "^(assert|buffer|child_process|cluster|crypto|events|fs|https?|module|net|os|path|perf_hooks|process|"
      "querystring|readline|stream|string_decoder|timers|tty|url|util|v8|vm|worker_threads|zlib)$");
  std::set<std::string> names;
  for (const auto& match : imported.find_all(script)) {
    if (!built_in.found_in(match[1])) names.emplace(match[1]);
  }
  return names;
}

/// With no script to run them: vitest's files together, and each file that uses a known harness by itself.
void find_bench_files(const Sources& sources, const Suite& common, const std::set<std::string>& declared,
                      Found& found) {
  static const Regex for_vitest(R"(\.bench(mark)?\.[cm]?[jt]sx?$)");
  static const Regex for_node(R"((?i)bench.*\.[cm]?js$)");
  bool has_vitest_files = false;
  for (const auto& path : sources.paths()) {
    if (!for_vitest.found_in(path) && !for_node.found_in(path)) continue;
    if (sources.nearest_with(folder_of(path), "package.json") != common.cwd) continue;
    const auto imports = imported_packages(sources.text(path));
    has_vitest_files = has_vitest_files || (for_vitest.found_in(path) && imports.contains("vitest"));
    for (const char* harness : {"mitata", "tinybench", "benchmark"}) {
      if (!imports.contains(harness) || !for_node.found_in(path)) continue;
      Suite& suite = found.suites.emplace_back(common);
      suite.label = std::filesystem::path(path).stem();
      suite.harness = harness;
      suite.run = {"node", below(common.cwd, path)};
      std::vector<std::string> missing;
      std::set_difference(imports.begin(), imports.end(), declared.begin(), declared.end(),
                          std::back_inserter(missing));
      if (!missing.empty()) {
        found.notes.push_back(
            fmt::format("{} imports {}, which package.json lacks: add it there, or to `setup`", path,
                        join_some(missing, 3)));
      }
      break;
    }
  }
  if (!has_vitest_files) return;
  Suite& suite = found.suites.emplace_back(common);
  suite.harness = "vitest";
  suite.run = {"npx", "vitest", "bench", "--run"};
}

Json manifest_in(const Sources& sources, const std::string& folder) {
  const auto parsed = parse_json(sources.text(inside(folder, "package.json")));
  return parsed && parsed->is_object() ? *parsed : Json::object();
}

/// A workspace is installed and built at its top, for all its packages.
std::vector<std::string> shared_setup(const Sources& sources, const std::string& manager,
                                      const std::string& install) {
  const Json top = manifest_in(sources, "");
  const bool is_workspace = top.contains("workspaces") || sources.has("pnpm-workspace.yaml");
  std::vector<std::string> setup;
  if (!keys_in(top, "dependencies").empty() || !keys_in(top, "devDependencies").empty() || is_workspace)
    setup.push_back(manager == "npm" && sources.has("package-lock.json") ? "npm ci --no-audit --no-fund"
                                                                         : install);
  if (keys_in(top, "scripts").contains("build")) {
    setup.push_back(manager + " run build");
  } else if (is_workspace) {
    setup.emplace_back(manager == "pnpm" ? "pnpm --recursive --if-present run build"
                                         : "npm run build --workspaces --if-present");
  }
  return setup;
}

Recipes tests_in(const Sources& sources, const std::string& folder) {
  static const Regex only_node(R"(^node\b[^&|;]* --test\b[^&|;]*$)"),
      found_by_node(R"((?:(?:^|/)test(?:/.*|-[^/]*)?|[._-]test)\.[cm]?[jt]s$)");
  if (!sources.has(inside(folder, "package.json"))) return {};
  const Json package = manifest_in(sources, folder);
  const std::string install = install_command(sources, ""), manager = install.substr(0, install.find(' '));
  const std::string script = text_at(package, "/scripts/test");
  std::vector<std::vector<std::string>> commands;
  // Node takes its options only before the files, where `npm test` cannot put them.
  if (!script.empty() && !contains(script, "no test specified"))
    commands.push_back(only_node.found_in(script) ? process::shell(script)
                                                  : std::vector<std::string>{manager, "test"});
  for (const char* name : {"test:unit", "unit", "test-only", "tests-only", "mocha", "jest"}) {
    if (keys_in(package, "scripts").contains(name)) commands.push_back({manager, "run", name});
  }
  for (const char* runner : {"vitest", "jest", "mocha"}) {
    if (keys_in(package, "devDependencies").contains(runner) ||
        keys_in(package, "dependencies").contains(runner))
      commands.push_back({"npx", runner});
  }
  if (keys_in(package, "devDependencies").contains("@playwright/test"))
    commands.push_back({"npx", "playwright", "test"});
  const auto is_own_test = [&](const std::string& path) {
    return found_by_node.found_in(path) && sources.nearest_with(folder_of(path), "package.json") == folder;
  };
  if (commands.empty() && std::ranges::any_of(sources.paths(), is_own_test))
    commands.push_back({"node", "--test"});
  Recipes recipes;
  for (auto& run : commands)
    recipes.push_back({.cwd = folder,
                       .setup = shared_setup(sources, manager, install),
                       .run = std::move(run),
                       .sets_up_at_top = true});
  return recipes;
}

/// JSON is YAML too, and Yarn's form of `workspaces` has the shape of pnpm's file.
std::vector<std::string> workspace_globs(const Sources& sources) {
  const config::Document document(
      "workspace", sources.has("pnpm-workspace.yaml")
                       ? sources.text("pnpm-workspace.yaml")
                       : dump_json(manifest_in(sources, "").value("workspaces", Json::array()), -1));
  const config::Node* list = document.root();
  if (list == nullptr) return {};
  const auto packages = std::ranges::find(list->children, "packages", &config::Node::Entry::key);
  if (packages != list->children.end()) list = packages->value.get();
  std::vector<std::string> globs;
  for (const auto& entry : list->children) {
    if (entry.key.empty()) globs.push_back(entry.value->scalar);
  }
  return globs;
}

}  // namespace

void find_npm(const Sources& sources, Found& found) {
  auto manifests = sources.named("package.json");
  std::stable_partition(manifests.begin(), manifests.end(),
                        [](const auto& path) { return path == "package.json"; });
  for (const auto& path : manifests) {
    const auto parsed = parse_json(sources.text(path));
    if (!parsed) continue;
    const Json& package = *parsed;
    const std::string folder = folder_of(path);
    const auto scripts = keys_in(package, "scripts");
    auto declared = keys_in(package, "dependencies");
    declared.merge(keys_in(package, "devDependencies"));

    Suite common{.label = folder.empty() ? "node" : name_of(folder), .harness = "npm", .cwd = folder};
    if (!declared.empty() || !folder.empty() || package.contains("workspaces"))
      common.setup.push_back(install_command(sources, folder));
    if (scripts.contains("build")) common.setup.emplace_back("npm run build");
    declared.insert(text_at(package, "/name"));

    const auto names = bench_scripts(scripts);
    for (const auto& name : names) {
      Suite& suite = found.suites.emplace_back(common);
      if (names.size() > 1) suite.label = name.substr(name.find(':') + 1);
      suite.run = {"npm", "run", name};
    }
    // A script at the top is how the authors run those of the packages below it too.
    if (!names.empty() && folder.empty()) return;
    if (names.empty()) find_bench_files(sources, common, declared, found);
  }
}

Recipes npm_tests(const Sources& sources) { return tests_in(sources, ""); }

std::vector<Package> npm_packages(const Sources& sources) {
  static const Regex delegates(
      R"( (?:-r|--recursive|--workspaces|-ws|--filter)\b|\b(?:turbo|lerna|nx|workspaces)\b)");
  const auto globs = workspace_globs(sources);
  std::vector<Package> packages;
  for (const auto& path : sources.named("package.json")) {
    const std::string folder = folder_of(path);
    bool is_member = false;
    for (const std::string& glob : globs) {
      const bool excludes = glob.starts_with('!');
      if (fits_folder(inside("", glob.substr(excludes ? 1 : 0)), folder)) is_member = !excludes;
    }
    const Json package = manifest_in(sources, folder);
    const std::string script = text_at(package, "/scripts/test");
    if (folder.empty() ? script.empty() || delegates.found_in(script) : !is_member) continue;
    const std::string name = text_at(package, "/name");
    packages.push_back({name.empty() ? name_of(folder) : name, folder,
                        script.empty() ? Recipes{} : tests_in(sources, folder)});
  }
  return packages;
}

}  // namespace holdfast::gate::init
