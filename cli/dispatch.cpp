#include <fmt/format.h>

#include "cli/command.hpp"
#include "cli/console/outputs.hpp"
#include "engine/base/text.hpp"
#include "engine/process/console.hpp"
#include "engine/process/secrets.hpp"
#include "engine/process/system.hpp"
#include "engine/report/writers/formats.hpp"
#include <holdfast/base/provenance.hpp>
#include <holdfast/process/interrupt.hpp>

namespace holdfast::cli {
namespace {

constexpr int usage_error = 2;

int complain(std::string_view message, int code) {
  warn(message);
  return code;
}

/// A command is run again and again, and a record's on other machines, so each run must fetch its own input.
void refuse_input(const Command& command) {
  // What a script or a hook was given is not meant for each of its commands, but a record must be sure.
  if (!input_is_waiting(command.reports ? Input::redirected : Input::any)) return;
  throw Error(
      "there is input on stdin, which the command would not get. Redirect inside the command, as in "
      "`-- sh -c 'sort < data.txt'`, or add `< /dev/null` if the input is not meant for it");
}

int run_command(const Command& command, const std::vector<std::string>& words) {
  try {
    process::learn_secrets(process::environment());
    const Arguments arguments = parse_arguments(command, words);
    if (arguments.has("help")) {
      print(command_help(command));
      return 0;
    }
    // `merge` may read a report from where it writes, and sees to this itself.
    if (command.reports && command.name != "merge")
      Outputs(arguments).withdraw_earlier(arguments.texts("from"));
    if (command.takes_argv) refuse_input(command);
    return command.run(arguments);
  } catch (const std::bad_alloc&) {
    return complain("out of memory", command.usage_exit_code);
  } catch (const std::exception& error) {
    return complain(error.what(), command.usage_exit_code);
  }
}

}  // namespace

void warn(std::string_view message) {
  print_error(writers::disarm(fmt::format("holdfast: {}\n", printable(masked(message)))));
}

int dispatch(const std::vector<std::string>& words) {
  if (words.empty()) {
    print_error(general_help());
    return usage_error;
  }
  const std::string& first = words.front();
  if (first == "--version" || first == "-V") {
    print(fmt::format("holdfast {}\n", version()));
    return 0;
  }
  if (first == "help" && words.size() > 1) return dispatch({words[1], "--help"});
  if (first == "--help" || first == "-h" || first == "help") {
    print(general_help());
    return 0;
  }
  std::vector<std::string> names;
  for (const Command& command : commands()) {
    names.push_back(command.name);
    if (first != command.name && (first.empty() || first != command.alias)) continue;
    const int code = run_command(command, {words.begin() + 1, words.end()});
    if (process::interrupt_signal() != 0) return 128 + process::interrupt_signal();
    return stdout_failed()
               ? complain("cannot write to standard output", code != 0 ? code : command.usage_exit_code)
               : code;
  }
  const std::string close = nearest(first, names);
  return complain(
      fmt::format("unknown command '{}'. {}", first,
                  close.empty() ? "`holdfast --help` lists them" : fmt::format("Did you mean '{}'?", close)),
      usage_error);
}

}  // namespace holdfast::cli
