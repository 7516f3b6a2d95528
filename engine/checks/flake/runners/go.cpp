#include "engine/checks/flake/runners/runner.hpp"

namespace holdfast::checks::flake {
namespace {

bool is_go_test(const Words& command, const std::filesystem::path& /*cwd*/) {
  return program_name(command) == "go" && command.size() > 1 && command[1] == "test";
}

Words select_go(const Tests& tests) {
  std::set<std::string> names;
  for (const auto& test : tests) names.insert(test.name.substr(0, test.name.find('/')));
  return {"-run=" + exact_pattern(names)};
}

void narrow_go(Words& command, Words& selection) {
  // The last -run wins, so the user's choice of subtests has to be carried over.
  static const Regex subtests(R"(^(?:[^/|(\[]|\([^)]*\)|\[[^\]]*\])*(/(?:[^|(]|\([^)]*\))*)$)");
  const std::string filter = take_option(command, "-run");
  if (const auto match = subtests.find(filter); !match.empty()) selection.back() += match[1];
}

}  // namespace

RunnerAdapter go_runner() {
  return {.name = "go",
          .recognises = is_go_test,
          .always = {{"-count=1"}, {"-count", "--count", "-test.count"}},
          .report = {{"-json"}, {"-json", "--json"}},
          .shuffle = {{"-shuffle=$HOLDFAST_SEED"}, {"-shuffle", "--shuffle", "-test.shuffle"}},
          .options_variable = "GOFLAGS",
          .select = select_go,
          .narrow = narrow_go,
          .before = "-args"};
}

}  // namespace holdfast::checks::flake
