// What the runners of one language have in common.
#include "engine/base/text.hpp"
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
