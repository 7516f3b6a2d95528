#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/testing/runners/runner.hpp"

namespace holdfast::checks::flake {
namespace {

/// A later phase, such as verify, does more than Surefire's reports show.
bool is_maven_test(const Words& command, const std::filesystem::path& /*cwd*/) {
  static const Regex later_phase("^(?:package|integration-test|verify|install|deploy|site)$");
  return is_any(program_name(command), "mvn", "mvnw") && std::ranges::count(command, "test") > 0 &&
         std::ranges::none_of(command, [](const auto& word) { return later_phase.found_in(word); });
}

/// Each provider spells parameters in its own way, so a method is selected with all of them.
Words select_surefire(const Tests& tests) {
  std::set<std::string> methods;
  for (const auto& test : tests) {
    const std::string method = test.name.substr(0, test.name.find_first_of("[({ "));
    methods.insert(test.group + "#" + method);
    if (method != test.name) methods.insert(test.group + "#" + method + "[*]");
  }
  return {"-Dtest=" + join({methods.begin(), methods.end()}, ","), "-DfailIfNoTests=false",
          "-Dsurefire.failIfNoSpecifiedTests=false"};
}

}  // namespace

RunnerAdapter surefire_runner() {
  return {.name = "surefire",
          .recognises = is_maven_test,
          .reporting = {.files = "**/target/surefire-reports/TEST-*.xml"},
          .order =
              {// The seed counts from version 3 on.
               .shuffle = {{"-Dsurefire.runOrder=random", "-Dsurefire.runOrder.random.seed=$HOLDFAST_SEED"},
                           {"-Dsurefire.runOrder"}},
               .shuffles_unasked = false},
          .selection = {.words = select_surefire},
          .syntax = {R"(\.(?:java|kt)$)", R"((?m)^[ \t]*@\w*Test\b[^;]*?\b(?:void|fun)\s+(\w+)\s*\()"}};
}

}  // namespace holdfast::checks::flake
