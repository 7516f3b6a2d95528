#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

#include "engine/base/json.hpp"
#include "engine/base/text.hpp"
#include "engine/init/suites.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::gate::init {
namespace {

Recipes maven_tests(const Sources& sources) {
  if (!sources.has("pom.xml")) return {};
  return {{.run = {sources.has("mvnw") ? "./mvnw" : "mvn", "--batch-mode", "test"}}};
}

Recipes ruby_tests(const Sources& sources) {
  if (std::ranges::none_of(sources.named("*_spec.rb"),
                           [](const auto& path) { return path.starts_with("spec/"); }) &&
      !sources.has(".rspec"))
    return {};
  if (!sources.has("Gemfile")) return {{.run = {"rspec"}}};
  return {{.setup = {"bundle install --quiet"}, .run = {"bundle", "exec", "rspec"}}, {.run = {"rspec"}}};
}

Recipes meson_tests(const Sources& sources) {
  if (!sources.has("meson.build")) return {};
  return {{.setup = {"meson setup .holdfast/meson", "meson compile -C .holdfast/meson"},
           .run = {"meson", "test", "-C", ".holdfast/meson", "--print-errorlogs"}}};
}

Recipes make_tests(const Sources& sources) {
  static const Regex target(R"((?m)^(?:[\w-]+ +)*?(tests?|check)(?: +[\w-]+)* *:(?:[^=]|$))");
  const std::string makefile =
      sources.text("GNUmakefile") + "\n" + sources.text("makefile") + "\n" + sources.text("Makefile");
  Recipes recipes;
  // The default target may build what the tests need, but may also run them.
  for (const auto& match : target.find_all(makefile)) {
    recipes.push_back({.run = {"make", std::string(match[1])}});
    recipes.push_back({.setup = {"make"}, .run = recipes.back().run});
  }
  return recipes;
}

struct BuildSystem {
  std::string_view name;
  Recipes (*recipes)(const Sources&);
  std::vector<Package> (*packages)(const Sources&) = nullptr;
  /// Beside another that works, it is a second way to run the same tests.
  bool is_alternative = false;
};

constexpr std::array<BuildSystem, 9> build_systems{{{"CMake", cmake_tests},
                                                    {"Cargo", cargo_tests, cargo_packages},
                                                    {"Go", go_tests, go_packages},
                                                    {"Python", python_tests, python_packages},
                                                    {"Node", npm_tests, npm_packages},
                                                    {"Maven", maven_tests},
                                                    {"Ruby", ruby_tests},
                                                    {"Meson", meson_tests, nullptr, true},
                                                    {"Make", make_tests, nullptr, true}}};

struct Choice {
  Suite suite{};
  std::optional<SuiteTrial> trial{};
  std::string missing{};  ///< a program without which no recipe can run
  std::string note{};
  std::string system{};
  std::string label{};  ///< of its package, in a repository that has several
  std::vector<std::string> unrelated{};

  bool works() const { return missing.empty() && (!trial || trial->problem.empty()); }
};

std::string command_of(const Suite& suite) {
  return suite.run == process::shell(suite.run.back()) ? suite.run.back() : shell_join(suite.run);
}

/// The first recipe that gives results for single tests, or else the first that passes, or else the first.
Choice choose(Recipes recipes, const TrySuite& try_suite) {
  Choice best{.suite = recipes.front(), .missing = missing_program(recipes.front())};
  std::erase_if(recipes, [](const Suite& recipe) { return !missing_program(recipe).empty(); });
  if (recipes.empty()) return best;
  // Only a run can show that no set-up is needed.
  if (!try_suite)
    std::stable_partition(recipes.begin(), recipes.end(),
                          [](const Suite& recipe) { return !recipe.setup.empty(); });
  best = {recipes.front()};
  const auto rank = [](const SuiteTrial& trial) {
    return !trial.problem.empty() ? 0 : trial.passed == 0 ? 1 : 2;
  };
  std::string first_problem;
  for (const auto& recipe : try_suite ? recipes : Recipes{}) {
    checks::CheckConfig common{
        .name = "init", .run = recipe.run, .cwd = recipe.cwd, .env = recipe.env, .timeout = Seconds(3600)};
    if (!recipe.setup.empty()) common.setup = process::shell(join(recipe.setup, " && "));
    if (recipe.sets_up_at_top) common.setup_cwd = ".";
    const SuiteTrial trial = try_suite(common);
    if (!best.trial) first_problem = trial.problem;
    if (!best.trial || rank(trial) > rank(*best.trial)) best = {recipe, trial};
    if (rank(trial) == 2) break;
  }
  const std::string command = command_of(best.suite);
  if (!best.trial) return best;
  if (!best.trial->problem.empty()) {
    best.note =
        fmt::format("`{}` did not work here, so look over its check: {}", command, best.trial->problem);
  } else if (best.trial->passed == 0) {
    best.note = fmt::format(
        "`{}` reports no single tests, so only its exit status is judged: name its `runner`, or have it "
        "write JUnit XML to $HOLDFAST_REPORT",
        command);
  } else if (!first_problem.empty() && !recipes.front().setup.empty()) {
    best.note =
        "the usual set-up did not work here, so CI must provide what the tests need: " + first_problem;
  } else if (command != command_of(recipes.front())) {
    best.note = fmt::format(
        "`{}` reports no single tests, so the check runs `{}`. Keep whatever else it does as a "
        "step of its own",
        command_of(recipes.front()), command);
  }
  return best;
}

std::string whole_minutes(Seconds time, int least) {
  return fmt::format("{:.0f}m", std::max<double>(least, std::ceil(time.count() / 60)));
}

std::string yaml_checks(const std::string& prefix, const std::string& suffix, const Choice& choice) {
  const bool is_measured = choice.trial && choice.trial->problem.empty();
  const SuiteTrial trial = is_measured ? *choice.trial : SuiteTrial{.run = Seconds(120)};
  const std::string command = yaml_command(choice.suite);
  Json paths = Json::array();
  for (const auto& folder : choice.unrelated) paths.push_back("!" + folder + "/");
  const std::string only = paths.empty() ? ""
                                         : fmt::format("    paths: {}  # the packages that it does not use\n",
                                                       replace_all(dump_json(paths, -1), "\",\"", "\", \""));
  // CI machines are often several times slower than the one that this runs on.
  const std::string timeout =
      fmt::format("    timeout: {:<18} # for one run{}\n", whole_minutes(5 * trial.run, 2),
                  is_measured ? ", which took " + format_duration(trial.run) : "");
  // 59 runs rule out a 5% flake.
  const int runs = static_cast<int>(std::clamp(Seconds(3600) / std::max(trial.run, Seconds(1)), 3.0, 59.0));
  return fmt::format(
      "  {0}tests{5}:\n"
      "    kind: test                  # runs once, retries failures, and asks the base who is to "
      "blame\n{1}{6}{2}"
      "    budget: {3:<19} # for retries, new tests and the base\n\n"
      "  {0}flakes{5}:\n"
      "    kind: flake                 # the deep hunt\n"
      "    scheduled: true             # only in a scheduled pipeline, or when it is named\n{1}{2}"
      "    runs: {4}\n\n",
      prefix, command, timeout, whole_minutes(2 * (trial.setup + trial.run), 5), runs, suffix, only);
}

/// One for each package that has tests, if several do, and else one for the whole.
std::vector<Choice> choices_for(const BuildSystem& system, const Sources& sources,
                                const TrySuite& try_suite) {
  const auto packages = system.packages != nullptr ? system.packages(sources) : std::vector<Package>{};
  const auto tested =
      std::ranges::count_if(packages, [](const Package& each) { return !each.tests.empty(); });
  const Recipes whole = system.recipes(sources);
  std::vector<Choice> choices;
  if (tested > (whole.empty() ? 0 : 1)) {
    const auto unrelated = unrelated_folders(sources, packages);
    for (std::size_t at = 0; at < packages.size(); ++at) {
      if (packages[at].tests.empty()) continue;
      Choice& choice = choices.emplace_back(choose(packages[at].tests, try_suite));
      choice.label = name_of(packages[at].folder.empty() ? packages[at].name : packages[at].folder);
      // The top's own command may test any package.
      if (!packages[at].folder.empty()) choice.unrelated = unrelated[at];
    }
  } else if (!whole.empty()) {
    choices.push_back(choose(whole, try_suite));
  }
  for (auto& choice : choices) choice.system = system.name;
  return choices;
}

}  // namespace

void add_test_checks(const Sources& sources, const TrySuite& try_suite, InitialConfig& initial) {
  std::vector<Choice> choices;
  for (const auto& system : build_systems) {
    if (system.is_alternative && std::ranges::any_of(choices, &Choice::works)) break;
    const auto more = choices_for(system, sources, try_suite);
    if (system.is_alternative && !choices.empty()) {
      if (std::ranges::none_of(more, &Choice::works)) continue;
      choices.clear();
    }
    choices.insert(choices.end(), more.begin(), more.end());
  }
  std::set<std::string> taken;
  for (const auto& choice : choices) {
    const bool has_company = choices.front().system != choices.back().system;
    const std::string prefix = has_company && choice.label.empty() ? lower(choice.system) + "-" : "";
    const std::string suffix = choice.label.empty() ? "" : unused_name("-", choice.label, taken);
    const std::string name = fmt::format("{}tests{}", prefix, suffix),
                      yaml = yaml_checks(prefix, suffix, choice);
    const bool is_idle = choice.trial && choice.trial->is_idle;
    initial.yaml += choice.missing.empty() && !is_idle ? yaml : commented_out(yaml);
    if (!choice.note.empty()) initial.notes.push_back(choice.note);
    if (!choice.missing.empty()) initial.notes.push_back(needs_program(name, choice.missing));
    if (!choice.missing.empty() || is_idle) continue;
    initial.has_failed |= !choice.works();
    if (choice.system == "Python" && choice.suite.setup.empty()) initial.can_install = false;
    const std::string where = choice.suite.cwd.empty() ? "" : ", in " + choice.suite.cwd;
    InitialCheck& check = initial.tests.emplace_back(
        InitialCheck{name, choice.system, command_of(choice.suite) + where, choice.works() ? "" : "FAILED"});
    const auto& trial = choice.trial;
    if (!trial || !trial->problem.empty()) continue;
    check.measured = (trial->passed == 0 ? "passed" : plural(trial->passed + trial->failed, "test")) +
                     " in " + format_duration(trial->run) +
                     (trial->failed > 0 ? fmt::format(", of which {} failed", trial->failed) : "");
  }
}

}  // namespace holdfast::gate::init
