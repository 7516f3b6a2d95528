#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/platform/posix/supervise.hpp"
#include "engine/process/system.hpp"

namespace holdfast::process {
namespace {

/// `set -eo pipefail`, except that a writer whose reader has had enough, as in `sort | head`, has not failed.
/// SIGPIPE gives it the status 141, and -e is then lifted until the next command. This has no line end, so
/// the script keeps its line numbers.
constexpr std::string_view bash_prelude =
    R"sh(holdfast_is_cut() { [[ $* =~ ^141(\ 0|\ 141)+$ && ($# -gt 2 || $BASH_COMMAND == *'|'*) ]] && )sh"
    R"sh(holdfast_cut=$BASH_COMMAND; }; set -eEo pipefail; )sh"
    R"sh(trap 'if holdfast_is_cut $? "${PIPESTATUS[@]}" && [[ $- == *e* ]]; )sh"
    R"sh(then set +e; trap "set -e; trap - DEBUG" DEBUG; fi' ERR; )sh"
    R"sh(trap '[[ $? != 141 || $BASH_COMMAND != "${holdfast_cut-}" ]] || exit 0' EXIT; )sh";

}  // namespace

std::vector<std::string> shell(std::string script) { return {"sh", "-ec", std::move(script)}; }

Command with_failing_pipelines(Command command) {
  // A profiler or taskset may stand before the shell.
  auto& argv = command.argv;
  const auto option = std::ranges::find(argv, "-ec") - argv.begin();
  if (option == 0 || option + 1 >= std::ssize(argv) || argv.begin()[option - 1] != "sh") return command;
  const std::string& script = argv.begin()[option + 1];
  if (!contains(replace_all(script, "||", ""), "|")) return command;

  // Debian's sh lacks pipefail. The options make bash treat `echo`, braces and $(…) as that does.
  const auto bash = find_program("bash");
  std::vector<std::string> words{"sh", "-o", "pipefail", "-ec", script};
  if (bash)
    words = {*bash,
             "--norc",
             "+B",
             "-O",
             "xpg_echo",
             "-O",
             "inherit_errexit",
             "-c",
             std::string(bash_prelude) + script};
  if (option + 2 == std::ssize(argv)) words.emplace_back("sh");
  const auto at = argv.erase(argv.begin() + option - 1, argv.begin() + option + 2);
  argv.insert(at, words.begin(), words.end());
  return command;
}

}  // namespace holdfast::process
