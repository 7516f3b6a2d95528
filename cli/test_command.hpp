#pragma once
// What `hunt` and `why` share: a test command given on the command line.

#include <holdfast/checks/flake/spec.hpp>

#include "cli/command.hpp"

namespace holdfast::cli {

/// `own`, and then --cmd, --timeout, --report and --runner.
std::vector<Option> with_test_command_options(std::vector<Option> own);
/// The argv that --cmd or `--` gives; empty if there is none.
std::vector<std::string> test_command(const Arguments& arguments);
checks::flake::Spec test_spec(const Arguments& arguments, checks::Common common);

}  // namespace holdfast::cli
