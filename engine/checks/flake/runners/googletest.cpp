#include "engine/base/text.hpp"
#include "engine/checks/flake/runners/runner.hpp"

namespace holdfast::checks::flake {
namespace {

bool is_googletest(const Words& command, const std::filesystem::path& cwd) {
  // Written with classes, so that a program that links this file does not match.
  return program_holds(command, cwd, R"(--gtest_list_test[s]|libgtes[t]d?\.so)");
}

Words select_googletest(const Tests& tests) {
  Words names;
  for (const auto& test : tests) names.push_back(test.group + "." + test.name);
  return {"--gtest_filter=" + join(names, ":")};
}

}  // namespace

RunnerAdapter googletest_runner() {
  return {.name = "googletest",
          .recognises = is_googletest,
          .report = {{"--gtest_output=xml:$HOLDFAST_REPORT"}, {"--gtest_output"}},
          .shuffle = {{"--gtest_shuffle"}, {"--gtest_shuffle"}},
          .seed = {{"--gtest_random_seed=$HOLDFAST_SEED"}, {"--gtest_random_seed"}},
          .shuffle_takes_seed = true,
          .failure_code = 1,
          .shuffle_notice = "Randomizing tests' orders",
          .select = select_googletest};
}

}  // namespace holdfast::checks::flake
