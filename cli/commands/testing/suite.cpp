#include "cli/commands/testing/suite.hpp"

#include "engine/base/text.hpp"
#include "engine/store/files.hpp"

namespace holdfast::cli {

std::vector<Option> with_suite_options(std::vector<Option> own) {
  const auto keys = checks::flake::FlakeCheck().keys();
  own.insert(own.begin(), {"cmd", "STRING", "the command, as a string for sh"});
  own.insert(own.end(),
             {option_for(keys, "timeout"), option_for(keys, "report"), option_for(keys, "runner")});
  return own;
}

std::vector<std::string> suite_command(const Arguments& arguments) {
  const auto script = arguments.text("cmd");
  if (!script) return arguments.argv;
  if (!arguments.argv.empty()) throw Error("give the command either with --cmd or after --, not both");
  if (trim(*script).empty()) throw Error("--cmd is empty: give it the command to run");
  return process::shell(*script);
}

git::OwnPaths log_folders(const Arguments& arguments) {
  git::OwnPaths own;
  for (const auto& folder :
       {arguments.text("keep-logs").value_or(""), arguments.text("keep-samples").value_or("")}) {
    if (folder.empty()) continue;
    store::require_writable(std::filesystem::path(folder) / "meta.txt");
    own.push_back(std::filesystem::absolute(folder));
  }
  return own;
}

checks::flake::FlakeCheck hunt_check(const Arguments& arguments, checks::CheckConfig common, int runs) {
  checks::flake::FlakeCheck check({.common = std::move(common), .runs = runs});
  arguments.read(check.keys());
  if (arguments.has("no-shuffle")) check.spec.shuffle = false;
  if (arguments.has("no-twice")) check.spec.twice = false;
  return check;
}

}  // namespace holdfast::cli
