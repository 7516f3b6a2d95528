// What the runners of one language have in common.
#include "engine/base/text.hpp"
#include "engine/process/system.hpp"
#include "engine/testing/runners/runner.hpp"

namespace holdfast::checks::flake {

SourceSyntax cpp_syntax() {
  return {
      R"(\.(?:c|cc|cpp|cxx|cu|h|hh|hpp|cmake)$|CMakeLists\.txt$)",
      R"re((?m)^[ \t]*(?:\w*(?:TEST|SCENARIO)\w*\s*\(\s*(?:(?:\w+\s*,\s*)?"((?:[^"\\\n]|\\.)*)"|(?:(\w+)\s*,\s*)?(\w+)\s*[,)])|)re"
      R"re((?i:add_test)\s*\(\s*(?:NAME\s+)?"?([^\s")]+)))re"};
}

SourceSyntax rust_syntax() {
  return {R"(\.rs$)", R"((?m)^[ \t]*#\[(?:\w+::)*\w*test\w*\b[^{}]*?\bfn\s+(\w+))"};
}

SourceSyntax python_syntax() { return {R"(\.py$)", R"((?m)^[ \t]*(?:async )?def (test\w*)\s*\()"}; }

void add_to_python_path(process::Command& command, const std::filesystem::path& helpers) {
  const auto own = command.env.find("PYTHONPATH");
  const auto rest =
      own != command.env.end() ? own->second : process::environment_value("PYTHONPATH").value_or("");
  command.env["PYTHONPATH"] = helpers.string() + (rest.empty() ? "" : ":" + rest);
  const std::string folder = script_index(command.argv) ? shell_quote(helpers.string()) : helpers.string();
  // A command that sets the variable itself would hide the plugin again.
  const std::string widened = "PYTHONPATH=" + folder + ":";
  for (auto& word : command.argv) word = replace_all(word, "PYTHONPATH=", widened);
}

SourceSyntax javascript_syntax() {
  // The table of an `each` may hold brackets of its own, so its end is the first ")(" that a title follows.
  return {
      R"(\.[cm]?[jt]sx?$|\.coffee$)",
      R"re((?m)^[ \t]*(?:await )?(?:it|test|specify)(?:\.\w+)*?(?:\.(?:each|for|skipIf|runIf)\b(?s:.*?)[)`])?\(\s*)re"
      R"re((?:'((?:[^'\\\n]|\\.)*)'|"((?:[^"\\\n]|\\.)*)"|`([^`]*)`|()\w))re"};
}

std::string title_pattern(const Tests& tests) {
  // Runners join a test's titles with a space or with " > ", and some put a space in front.
  return "^ ?" + replace_all(replace_all(exact_pattern(names_of(tests)).substr(1),
                                         testreports::suite_separator, " (?:> )?"),
                             "\n", "\\n");
}

}  // namespace holdfast::checks::flake
