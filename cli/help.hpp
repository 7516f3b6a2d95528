#pragma once

#include <string>
#include <vector>

#include "cli/command.hpp"

namespace holdfast::cli {

std::string general_help();
/// docs/reference.md: every command, option and key.
std::string reference_page();
std::string command_help(const Command& command);
/// "-n, --runs N"
std::string spelling(const Option& option);
std::string explanation(const Option& option);
/// "holdfast check [OPTIONS] [NAME...]"
std::string synopsis(const Command& command);

/// What may stand in place of the last of `words`, which are those typed after `holdfast`.
/// The first line is what the shell should add: `nothing`, `files`, `folders`, `revisions`, or `command N`
/// when the words from the Nth (counting from 0) are another command's. Each further line is a candidate,
/// with a tab before its description if it has one. The shell picks those that fit what was typed.
std::string complete_last_word(const std::vector<std::string>& words);

}  // namespace holdfast::cli
