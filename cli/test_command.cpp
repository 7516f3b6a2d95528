#include "cli/test_command.hpp"

#include <algorithm>

#include <holdfast/base/text.hpp>
#include <holdfast/checks/flake/presets.hpp>
#include <holdfast/process/runner.hpp>

namespace holdfast::cli {

std::vector<Option> with_test_command_options(std::vector<Option> own) {
  own.insert(own.begin(), {"cmd", "STRING", "the command, as a string for sh"});
  own.push_back({"timeout", "TIME", "end a run that takes longer, and count it as a failure"});
  own.push_back({"report", "GLOB", "where the command writes its test report, if not to $HOLDFAST_REPORT"});
  own.push_back({"runner", "NAME", join(checks::flake::preset_names(), ", ") + " (default: detected)"});
  return own;
}

std::vector<std::string> test_command(const Arguments& arguments) {
  const auto script = arguments.text("cmd");
  if (!script) return arguments.argv;
  if (!arguments.argv.empty()) throw Error("give the command either with --cmd or after --, not both");
  if (trim(*script).empty()) throw Error("--cmd is empty: give it the command to run");
  return process::shell(*script);
}

checks::flake::Spec test_spec(const Arguments& arguments, checks::Common common) {
  common.timeout = arguments.duration("timeout");
  checks::flake::Spec spec{.common = std::move(common),
                           .report = arguments.text("report").value_or(""),
                           .runner = arguments.text("runner").value_or("")};
  const auto names = checks::flake::preset_names();
  if (arguments.has("runner") && std::find(names.begin(), names.end(), spec.runner) == names.end()) {
    throw Error("--runner must be one of " + join(names, ", ") + ", not '" + spec.runner + "'");
  }
  return spec;
}

}  // namespace holdfast::cli
