#pragma once

#include <string>
#include <vector>

#include "cli/command.hpp"

namespace holdfast::cli {

/// The command's own options, then those of its reports, then --help.
std::vector<Option> all_options(const Command& command);

/// Throws an Error if the words do not fit the command.
Arguments parse_arguments(const Command& command, const std::vector<std::string>& words);

}  // namespace holdfast::cli
