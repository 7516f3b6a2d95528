#include "engine/base/text.hpp"
#include "engine/testing/runners/runner.hpp"

namespace holdfast::checks::flake {
namespace {

Words select_googletest(const Tests& tests) {
  Words names;
  for (const auto& test : tests) names.push_back(test.group + "." + test.name);
  return {"--gtest_filter=" + join(names, ":")};
}

testreports::Report read_googletest_list(std::string_view out) {
  static const Regex row(R"((?m)^(?:(\S+)\.|  (\S+))(?:  #.*)?$)");
  testreports::Report list;
  std::string suite;
  for (const auto& match : row.find_all(out)) {
    if (!match[1].empty()) suite = match[1];
    if (!match[2].empty())
      list.cases.push_back(
          {.id = (suite + ".").append(match[2]), .name = std::string(match[2]), .group = suite});
  }
  return list;
}

/// It writes one report, so one that the user asks for is the one to read.
void read_own_googletest_report(RunnerAdapter& runner, const Spec& spec,
                                const std::filesystem::path& /*cwd*/) {
  Words words = runner.launch.words;
  std::string output = take_option(words, "--gtest_output");
  if (output.empty()) output = variable_of(spec, "GTEST_OUTPUT");
  if (output.empty()) return;
  runner.reporting.ask = {};
  // In a folder, each retry would add a file.
  if (output.starts_with("xml") && !contains(output, "$") && !output.ends_with('/'))
    runner.reporting.files = output == "xml" ? "test_detail.xml" : output.substr(4);
}

}  // namespace

RunnerAdapter googletest_runner() {
  return {
      .name = "googletest",
      .recognises = program_holding(R"(contains tests written usin[g] Google|libgtes[t]d?\.so)"),
      .reporting = {.ask = {{"--gtest_output=xml:$HOLDFAST_REPORT"}, {"--gtest_output"}}, .failure_code = 1},
      .order = {.shuffle = {{"--gtest_shuffle"}, {"--gtest_shuffle"}},
                .seed = {{"--gtest_random_seed=$HOLDFAST_SEED"}, {"--gtest_random_seed"}},
                .takes_seed = true,
                .notice = "Randomizing tests' orders"},
      .repeating = {.ask = {{"--gtest_repeat=2"}, {"--gtest_repeat"}}},
      // An older version would answer a flag for this with its help, and run nothing.
      .keep_going = {.unless = {"--gtest_fail_fast"}, .env = {{"GTEST_FAIL_FAST", "0"}}},
      .shard = {.env = {{"GTEST_SHARD_INDEX", "$HOLDFAST_SHARD0"},
                        {"GTEST_TOTAL_SHARDS", "$HOLDFAST_SHARDS"}}},
      .listing = {.ask = {{"--gtest_list_tests"}}, .read = read_googletest_list},
      .selection = {.words = select_googletest},
      .syntax = cpp_syntax(),
      .adapt = read_own_googletest_report};
}

}  // namespace holdfast::checks::flake
