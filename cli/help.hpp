#pragma once

#include <string>

#include "cli/command.hpp"

namespace holdfast::cli {

std::string general_help();
std::string command_help(const Command& command);
/// "-n, --runs N"
std::string spelling(const Option& option);
std::string explanation(const Option& option);
/// "holdfast check [OPTIONS] [NAME...]"
std::string synopsis(const Command& command);

}  // namespace holdfast::cli
