#pragma once
// Reading a user's command, and writing words for it. Test runners' and benchmark harnesses' adapters share
// these.

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <holdfast/base/regex.hpp>

namespace holdfast::checks {

using Words = std::vector<std::string>;

/// Where the script is, if the command gives one to any shell, as `bash -ec SCRIPT` does.
std::optional<std::size_t> script_index(const Words& argv);

struct SimpleCommand {
  std::map<std::string, std::string> env{};  ///< the assignments before the program
  Words words{};
  bool is_literal = true;  ///< false if a shell would expand a variable or a glob in the words
};

/// The one program that the command starts, without its shell and quotes. None for a script that does more.
std::optional<SimpleCommand> sole_program(const Words& argv);

/// The same, only where the words can be run in place of the command. Any shell but `sh`, which is what a
/// string in holdfast.yml becomes, is taken for a program.
std::optional<SimpleCommand> simple_command(const Words& argv);

/// Whether `flag` or `flag=VALUE` is among the words, or inside one that is a script.
bool has_flag(const Words& words, std::string_view flag);

std::string backslashed(std::string_view text, std::string_view special);
/// A regular expression for exactly these names, in the syntax that POSIX, CMake, Go, Java and JavaScript
/// share.
std::string exact_pattern(const std::set<std::string>& names);

/// The first match of `pattern` inside a native program; empty if there is none.
std::string text_in_program(const std::filesystem::path& program, const Regex& pattern);

}  // namespace holdfast::checks
