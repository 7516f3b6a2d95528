#include <algorithm>
#include <array>
#include <set>

#include "engine/base/text.hpp"
#include "engine/init/suites.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::gate::init {
namespace {

/// A folder that is only for benchmarks is named whole, so that new files in it are run too. Any other file
/// is named itself: then pytest collects it whatever its name, and imports no unrelated test.
std::vector<std::string> pytest_paths(const std::string& project, const std::vector<std::string>& files) {
  static const Regex for_benchmarks(R"((?i)^((?:[^/]+/)*?[^/]*(?:bench|perf)[^/]*)/)");
  static const Regex collected(R"((^|/)(test_[^/]*|[^/]*_test)\.py$)");
  const bool all_collected =
      std::ranges::all_of(files, [](const auto& file) { return collected.found_in(file); });
  std::set<std::string> paths;
  for (const auto& file : files) {
    const std::string path = below(project, file);
    const auto folder = for_benchmarks.find(path);
    paths.emplace(all_collected && !folder.empty() ? folder[1] : path);
  }
  return {paths.begin(), paths.end()};
}

/// Flags that undo those of the project's `addopts` that would switch the timing off or distort it.
std::vector<std::string> counter_flags(const Sources& sources, const std::string& project) {
  static const Regex addopts(R"((?m)^addopts\s*=.*(\n[ \t].*)*)");
  static const Regex disabled(R"(--benchmark-disable([^-]|$))");
  static const Regex workers(R"([\s"'](-n|--numprocesses)[\s="',]*(\d|auto|logical))");
  std::string options;
  for (const char* name : {"pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg"}) {
    const std::string text = sources.text(inside(project, name));
    if (const auto match = addopts.find(text); !match.empty()) options.append(match[0]).push_back('\n');
  }
  std::vector<std::string> flags;
  if (disabled.found_in(options)) flags.emplace_back("--benchmark-enable");
  if (contains(options, "--cov")) flags.emplace_back("--no-cov");
  if (workers.found_in(options)) flags.emplace_back("-n0");
  return flags;
}

std::string python_project_of(const Sources& sources, const std::string& file) {
  return std::max(sources.nearest_with(folder_of(file), "pyproject.toml").value_or(""),
                  sources.nearest_with(folder_of(file), "setup.py").value_or(""));
}

/// `-m` puts the tree's top on the path. Code below it would be imported from an installed copy, the same on
/// both sides.
std::map<std::string, std::string> python_path_of(const Sources& sources, const std::string& project) {
  for (const char* root : {"src", "lib", "python"}) {
    const std::string folder = inside(project, root) + "/";
    const auto is_module = [&](const std::string& path) {
      return path.starts_with(folder) && path.ends_with(".py");
    };
    if (!sources.has(folder + "__init__.py") && std::ranges::any_of(sources.paths(), is_module))
      return {{"PYTHONPATH", root}};
  }
  return {};
}

/// pip's words for the project's files of requirements.
std::string requirement_files(const Sources& sources, const std::string& project) {
  static const Regex for_tests(
      R"((?i)^(?:(?:dev|tests?|bench\w*)[-_/])?requirements(?:[-_./](?:dev|tests?|testing|bench\w*))?\.txt$)");
  std::string words;
  for (const auto& path : sources.paths()) {
    if (path.starts_with(project.empty() ? "" : project + "/") && for_tests.found_in(below(project, path)))
      words += " -r " + shell_quote(below(project, path));
  }
  return words;
}

/// pip's words for the project itself, with the extra that its tests need; empty if it cannot be installed.
std::string own_package(const Sources& sources, const std::string& project) {
  static const Regex installable(R"((?m)^\[(?:project|build-system)\])");
  const auto text = [&](const char* name) { return sources.text(inside(project, name)); };
  const std::string pyproject = text("pyproject.toml");
  if (!sources.has(inside(project, "setup.py")) && !installable.found_in(pyproject)) return "";
  const std::string metadata = pyproject + text("setup.cfg") + text("setup.py");
  for (const std::string extra : {"tests", "test", "testing", "dev"}) {
    if (Regex(R"((?s)(?:optional-dependencies|extras_require).*?[\s{"'])" + extra + R"(["']?\s*[=:])")
            .found_in(metadata))
      return " -e '.[" + extra + "]'";
  }
  return " -e .";
}

/// uv's words for the group or extra that holds this tool, which it would not install unasked.
std::string group_with(const std::string& pyproject, const std::string& tool) {
  static const Regex table_or_array(R"re((?m)^\[([\w.-]+)\]|^([\w-]+) *= *\[((?:"[^"]*"|[^\]"])*)\])re");
  std::string_view table;
  for (const auto& match : table_or_array.find_all(pyproject)) {
    if (!match[1].empty()) table = match[1];
    if (!Regex("[\"']" + tool + R"([^\w-])").found_in(match[3])) continue;
    if (table == "dependency-groups") return match[2] == "dev" ? "" : " --group " + std::string(match[2]);
    if (table == "project.optional-dependencies") return " --extra " + std::string(match[2]);
  }
  return "";
}

/// Ways to give each side its own packages and start pytest among them, the best first. The last of `tools`
/// is the one that a project is least likely to have.
Recipes own_environments(const Sources& sources, const std::string& project,
                         const std::vector<std::string>& tools) {
  const auto is_locked = [&](const char* name) { return sources.nearest_with(project, name).has_value(); };
  const auto managed = [](const std::string& manager, const std::string& install, const char* in_project) {
    return Suite{.env = {{in_project, "1"}}, .setup = {manager + install}, .run = {manager, "run", "pytest"}};
  };
  Recipes recipes;
  if (is_locked("uv.lock")) {
    recipes.push_back({.setup = {"uv sync --frozen" +
                                 group_with(sources.text(inside(project, "pyproject.toml")), tools.back())},
                       .run = {"uv", "run", "--no-sync", "pytest"}});
  }
  if (is_locked("poetry.lock"))
    recipes.push_back(managed("poetry", " install --no-interaction", "POETRY_VIRTUALENVS_IN_PROJECT"));
  if (is_locked("pdm.lock")) recipes.push_back(managed("pdm", " sync", "PDM_IGNORE_ACTIVE_VENV"));
  if (is_locked("Pipfile.lock"))
    recipes.push_back(managed("pipenv", " sync --dev", "PIPENV_VENV_IN_PROJECT"));
  const std::string python = ".holdfast/venv/bin/python";
  recipes.push_back({.env = python_path_of(sources, project),
                     .setup = {"python3 -m venv --system-site-packages .holdfast/venv",
                               "echo '*' > .holdfast/venv/.gitignore",
                               python + " -m pip install --quiet " + join(tools, " ") +
                                   requirement_files(sources, project) + own_package(sources, project)},
                     .run = {python, "-m", "pytest"}});
  std::stable_partition(recipes.begin(), recipes.end(),
                        [](const Suite& recipe) { return missing_program(recipe).empty(); });
  return recipes;
}

/// Without any, there is nothing to install, and so nothing that the sides could share.
bool has_dependencies(const Sources& sources, const std::string& project) {
  static const Regex declared(
      R"re((?:dependencies|install_requires)\s*=\s*(?:\[\s*["'#]|\w)|\.dependencies\])re");
  const auto declares = [&](const char* name) {
    return declared.found_in(sources.text(inside(project, name)));
  };
  return std::ranges::any_of(std::array{"pyproject.toml", "setup.cfg", "setup.py"}, declares) ||
         !requirement_files(sources, project).empty() ||
         own_environments(sources, project, {"pytest"}).size() > 1;
}

/// An environment that has pytest and the harness.
Suite bench_suite(const Sources& sources, const std::string& project, const std::string& harness,
                  bool can_install) {
  static const Regex extension(R"(\b(ext_modules|rust_extensions)\b)");
  Suite suite{.env = python_path_of(sources, project), .run = {"python3", "-m", "pytest"}};
  if (can_install && has_dependencies(sources, project)) {
    suite = own_environments(sources, project, {"pytest", harness}).front();
  } else if (extension.found_in(sources.text(inside(project, "setup.py")))) {
    suite.setup = {"python3 setup.py build_ext --inplace"};
  }
  suite.label = project.empty() ? "python" : name_of(project);
  suite.harness = harness;
  suite.cwd = project;
  return suite;
}

bool uses_codspeed(const Sources& sources, const std::string& project) {
  static const Regex named("pytest.codspeed");
  return std::ranges::any_of(sources.paths(), [&](const std::string& path) {
    return folder_of(path) == project && ends_with_any(path, ".toml", ".txt", ".cfg", ".ini") &&
           named.found_in(sources.text(path));
  });
}

Recipes tests_of_project(const Sources& sources, const std::string& project) {
  const auto env = python_path_of(sources, project);
  Recipes recipes = own_environments(sources, project, {"pytest"});
  recipes.push_back({.env = env, .run = {"python3", "-m", "pytest"}});
  recipes.push_back({.env = env.empty() ? decltype(env){{"PYTHONPATH", "."}} : env, .run = {"pytest"}});
  recipes.push_back({.env = env, .run = {"python3", "-m", "unittest"}});
  if (!sources.has(inside(project, "tests/__init__.py")))
    recipes.push_back({.env = env, .run = {"python3", "-m", "unittest", "discover", "tests"}});
  for (auto& recipe : recipes) recipe.cwd = project;
  return recipes;
}

}  // namespace

void find_pytest(const Sources& sources, Found& found) {
  static const Regex takes_fixture(
      R"((?m)^\s*(?:async\s+)?def\s+(test|bench)\w*\s*\((?:[^)]*,)?\s*benchmark\s*[,:)])");
  static const Regex marked(R"(\bmark\.(?:codspeed_)?benchmark\b|\bcodspeed_benchmark\b)");
  std::map<std::string, std::vector<std::string>> projects;
  std::set<std::string> with_other_prefix;
  for (const auto& path : sources.named("*.py")) {
    const std::string text = sources.text(path);
    const auto functions = takes_fixture.find_all(text);
    const auto is_test = [](const Regex::Match& match) { return match[1] == "test"; };
    const bool has_test = std::ranges::any_of(functions, is_test);
    // Outside a file of benchmarks, bench_x(benchmark) is more likely a helper.
    const bool has_function = !functions.empty() && (has_test || contains(lower(path), "bench"));
    const std::string project = python_project_of(sources, path);
    if (!has_function && !(marked.found_in(text) && uses_codspeed(sources, project))) continue;
    projects[project].push_back(path);
    if (has_function && !has_test) with_other_prefix.insert(project);
  }
  for (const auto& [project, files] : projects) {
    const bool is_codspeed = uses_codspeed(sources, project);
    Suite suite = bench_suite(sources, project, is_codspeed ? "pytest-codspeed" : "pytest-benchmark",
                              found.can_install);
    suite.run.emplace_back(is_codspeed ? "--codspeed" : "--benchmark-only");
    for (const auto& flag : counter_flags(sources, project)) suite.run.push_back(flag);
    if (with_other_prefix.contains(project))
      suite.run.emplace_back("--override-ini=python_functions=test bench");
    for (const auto& path : pytest_paths(project, files)) suite.run.push_back(path);
    found.suites.push_back(std::move(suite));
  }
}

void find_asv(const Sources& sources, Found& found) {
  for (const auto& path : sources.named("asv.conf.json*")) {
    const std::string project = python_project_of(sources, path);
    Suite& suite = found.suites.emplace_back(bench_suite(sources, project, "asv", found.can_install));
    suite.run.back() = "asv";
    suite.is_lower_better = true;  // as in `asv compare`
    suite.run.insert(suite.run.end(), {"run", "--python=same"});
    if (folder_of(path) != project) suite.run.insert(suite.run.end(), {"--config", below(project, path)});
  }
}

Recipes python_tests(const Sources& sources) {
  const auto has = [&](const char* name) { return sources.has(name); };
  const bool is_project = std::ranges::any_of(
      std::array{"pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "tox.ini", "requirements.txt"},
      has);
  return is_project ? tests_of_project(sources, "") : Recipes{};
}

std::vector<Package> python_packages(const Sources& sources) {
  static const Regex named(R"((?m)^\s*name\s*=\s*["']([\w.-]+))"),
      is_test(R"((?:^|/)(?:test_[^/]*|[^/]*_test)\.py$)"),
      is_sample(R"((?:^|/)(?:tests?|examples?|docs?|templates?|fixtures?)/)");
  std::set<std::string> with_tests;
  for (const auto& path : sources.paths()) {
    if (is_test.found_in(path))
      with_tests.insert(sources.nearest_with(folder_of(path), "pyproject.toml").value_or(""));
  }
  std::vector<Package> packages;
  // A suite at the top would collect the others' tests too.
  for (const auto& path :
       with_tests.contains("") ? std::vector<std::string>{} : sources.named("pyproject.toml")) {
    const std::string manifest = sources.text(path), folder = folder_of(path);
    const auto name = named.find(manifest);
    if (name.empty() || is_sample.found_in(path)) continue;
    packages.push_back({std::string(name[1]), folder,
                        with_tests.contains(folder) ? tests_of_project(sources, folder) : Recipes{}});
  }
  // Left to itself, pip would take a neighbour from the index.
  for (auto& package : packages) {
    const std::string manifest = sources.text(inside(package.folder, "pyproject.toml"));
    for (const auto& other : packages) {
      if (&other == &package || !contains(manifest, other.name)) continue;
      const std::string path = std::filesystem::path(other.folder).lexically_relative(package.folder);
      for (auto& recipe : package.tests) {
        if (!recipe.setup.empty() && contains(recipe.setup.back(), " pip install "))
          recipe.setup.back() += " -e " + shell_quote(path);
      }
    }
  }
  return packages;
}

}  // namespace holdfast::gate::init
