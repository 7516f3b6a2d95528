#pragma once
// What `hunt` and `why` share: a test command given on the command line.

#include "cli/command.hpp"
#include "engine/testing/hunt/check.hpp"

namespace holdfast::cli {

/// `own`, and then --cmd, --timeout, --report and --runner.
std::vector<Option> with_suite_options(std::vector<Option> own);
/// The argv that --cmd or `--` gives; empty if there is none.
std::vector<std::string> suite_command(const Arguments& arguments);
/// It makes `runs` runs unless the options say otherwise.
checks::flake::FlakeCheck hunt_check(const Arguments& arguments, checks::CheckConfig common, int runs = 5);

/// Those of --keep-logs and --keep-samples. Throws an Error if one cannot be written.
git::OwnPaths log_folders(const Arguments& arguments);

}  // namespace holdfast::cli
