#pragma once
// What `hunt` and `why` share: a test command given on the command line.

#include "cli/command.hpp"
#include "engine/checks/flake/check.hpp"

namespace holdfast::cli {

/// `own`, and then --cmd, --timeout, --report and --runner.
std::vector<Option> with_test_command_options(std::vector<Option> own);
/// The argv that --cmd or `--` gives; empty if there is none.
std::vector<std::string> test_command(const Arguments& arguments);
/// It makes `runs` runs unless the options say otherwise.
checks::flake::FlakeCheck test_check(const Arguments& arguments, checks::CheckConfig common, int runs = 5);

}  // namespace holdfast::cli
