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

/// Whether it is `sh -c SCRIPT`, which is what a string in holdfast.yml becomes.
bool is_shell(const Words& argv);

/// Where the script is, if the command gives one to any shell, as `bash -ec SCRIPT` does.
std::optional<std::size_t> script_index(const Words& argv);

struct SimpleCommand {
  std::map<std::string, std::string> env{};  ///< the assignments before the program
  Words words{};
};

/// The command without its shell and quotes. None for a script that does more than start one program.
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
