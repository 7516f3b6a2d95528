#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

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
  if (sources.named("*_spec.rb").empty()) return {};
  if (!sources.has("Gemfile")) return {{.run = {"rspec"}}};
  return {{.setup = {"bundle install --quiet"}, .run = {"bundle", "exec", "rspec"}}, {.run = {"rspec"}}};
}

Recipes make_tests(const Sources& sources) {
  static const Regex target(R"((?m)^(test|check)\s*:)");
  const std::string makefile = sources.text("Makefile");
  const auto match = target.find(makefile);
  return match.empty() ? Recipes{} : Recipes{{.setup = {"make"}, .run = {"make", std::string(match[1])}}};
}

struct BuildSystem {
  std::string_view name;
  Recipes (*recipes)(const Sources&);
};

constexpr std::array<BuildSystem, 7> build_systems{{{"CMake", cmake_tests},
                                                    {"Cargo", cargo_tests},
                                                    {"Go", go_tests},
                                                    {"Python", python_tests},
                                                    {"Node", npm_tests},
                                                    {"Maven", maven_tests},
                                                    {"Ruby", ruby_tests}}};

struct Choice {
  Suite suite{};
  std::optional<SuiteTrial> trial{};
};

std::string command_of(const Suite& suite) {
  return suite.run == process::shell(suite.run.back()) ? suite.run.back() : shell_join(suite.run);
}

/// The first recipe that gives results for single tests, or else the first that passes, or else the first.
Choice choose(const Recipes& recipes, const TrySuite& try_suite, std::vector<std::string>& notes) {
  Choice best{recipes.front()};
  const auto rank = [](const SuiteTrial& trial) {
    return !trial.problem.empty() ? 0 : trial.passed == 0 ? 1 : 2;
  };
  std::string first_problem;
  for (const auto& recipe : try_suite ? recipes : Recipes{}) {
    checks::CheckConfig common{
        .name = "init", .run = recipe.run, .env = recipe.env, .timeout = Seconds(3600)};
    if (!recipe.setup.empty()) common.setup = process::shell(join(recipe.setup, " && "));
    const SuiteTrial trial = try_suite(common);
    if (!best.trial) first_problem = trial.problem;
    if (!best.trial || rank(trial) > rank(*best.trial)) best = {recipe, trial};
    if (rank(trial) == 2) break;
  }
  const std::string command = command_of(best.suite);
  if (!best.trial) return best;
  if (!best.trial->problem.empty()) {
    notes.push_back(
        fmt::format("`{}` did not work here, so look over its check: {}", command, best.trial->problem));
  } else if (best.trial->passed == 0) {
    notes.push_back(
        fmt::format("`{}` reports no single tests, so nothing can be retried: name its `runner`, or have it "
                    "write JUnit XML to $HOLDFAST_REPORT",
                    command));
  } else if (!first_problem.empty()) {
    notes.push_back("the usual set-up did not work here, so CI must provide what the tests need: " +
                    first_problem);
  } else if (command != command_of(recipes.front())) {
    notes.push_back(
        fmt::format("`{}` reports no single tests, so the check runs `{}`. Keep whatever else it does as a "
                    "step of its own",
                    command_of(recipes.front()), command));
  }
  return best;
}

std::string whole_minutes(Seconds time, int least) {
  return fmt::format("{:.0f}m", std::max<double>(least, std::ceil(time.count() / 60)));
}

std::string yaml_checks(const std::string& prefix, const Choice& choice) {
  const bool is_measured = choice.trial && choice.trial->problem.empty();
  const SuiteTrial trial = is_measured ? *choice.trial : SuiteTrial{.run = Seconds(120)};
  const std::string command = yaml_command(choice.suite);
  // CI machines are often several times slower than the one that this runs on.
  const std::string timeout =
      fmt::format("    timeout: {:<18} # for one run{}\n", whole_minutes(5 * trial.run, 2),
                  is_measured ? ", which took " + format_duration(trial.run) : "");
  // 59 runs rule out a 5% flake.
  const int runs = static_cast<int>(std::clamp(Seconds(3600) / std::max(trial.run, Seconds(1)), 3.0, 59.0));
  return fmt::format(
      "  {0}tests:\n"
      "    kind: test                  # runs once, retries failures, and asks the base who is to "
      "blame\n{1}{2}"
      "    budget: {3:<19} # for retries, new tests and the base\n\n"
      "  {0}flakes:\n"
      "    kind: flake                 # the deep hunt\n"
      "    scheduled: true             # only in a scheduled pipeline, or when it is named\n{1}{2}"
      "    runs: {4}\n\n",
      prefix, command, timeout, whole_minutes(2 * (trial.setup + trial.run), 5), runs);
}

}  // namespace

void add_test_checks(const Sources& sources, const TrySuite& try_suite, InitialConfig& initial) {
  std::vector<std::pair<std::string, Recipes>> found;
  for (const auto& [name, recipes_of] : build_systems) {
    if (auto recipes = recipes_of(sources); !recipes.empty()) found.emplace_back(name, std::move(recipes));
  }
  // Beside another build system, a Makefile is usually a wrapper around it.
  if (auto recipes = make_tests(sources); found.empty() && !recipes.empty())
    found.emplace_back("Make", std::move(recipes));
  for (const auto& [name, recipes] : found) {
    const std::string prefix = found.size() > 1 ? lower(name) + "-" : "";
    const Choice choice = choose(recipes, try_suite, initial.notes);
    initial.yaml += yaml_checks(prefix, choice);
    if (choice.suite.setup.empty() && !recipes.front().setup.empty()) initial.can_install = false;
    InitialCheck& check =
        initial.tests.emplace_back(InitialCheck{prefix + "tests", name, command_of(choice.suite)});
    const auto& trial = choice.trial;
    if (!trial || !trial->problem.empty()) continue;
    check.measured = (trial->passed == 0 ? "passed" : plural(trial->passed + trial->failed, "test")) +
                     " in " + format_duration(trial->run) +
                     (trial->failed > 0 ? fmt::format(", of which {} failed", trial->failed) : "");
  }
}

}  // namespace holdfast::gate::init
