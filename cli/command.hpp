#pragma once
// A command is described as data, from which its parser, help, man page and completions are all made.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/config/keys.hpp"

namespace holdfast::cli {

struct Option {
  std::string name{};   ///< without its dashes
  std::string value{};  ///< what help calls its value ("N", "PATH"); empty for a flag
  std::string help{};
  char letter = 0;  ///< its short form
  bool repeatable = false;
  std::string key{};  ///< the key of holdfast.yml that it sets, if any
};

/// The option that sets a key of this table. Its help is the key's and so, unless one is given, is its name.
Option option_for(const config::Keys& keys, const std::string& key, char letter = 0,
                  const std::string& name = {});

/// What the user typed. A reader throws an Error that names the option if its value is wrong.
struct Arguments {
  std::string command{};
  std::map<std::string, std::vector<std::string>> options{};
  std::map<std::string, std::string> option_by_key{};
  std::vector<std::string> operands{};
  std::vector<std::string> argv{};  ///< the subject: what followed `--`

  bool has(const std::string& name) const { return options.contains(name); }
  std::optional<std::string> text(const std::string& name) const;
  std::vector<std::string> texts(const std::string& name) const;
  std::optional<int> integer(const std::string& name, int least, int most) const;
  std::optional<Seconds> duration(const std::string& name) const;
  std::optional<double> fraction(const std::string& name) const;

  /// Reads the options that set keys of this table.
  void read(const config::Keys& keys) const;
};

struct Command {
  std::string name{};
  std::string alias{};
  std::string summary{};  ///< one line
  std::string usage{};    ///< what follows the options: "[NAME...]", "-- COMMAND..."
  std::vector<std::string> examples{};
  std::vector<Option> options{};
  std::size_t least_operands = 0;
  std::size_t most_operands = 0;
  /// Takes a subject after `--`. If it takes no operands, the `--` may be left out.
  bool takes_argv = false;
  /// Also takes --json, --junit, --out, --verbose, --seed and the other options of Session.
  bool reports = false;
  int usage_exit_code = 2;
  /// Returns the exit code. A thrown Error is printed, and gives `usage_exit_code`.
  int (*run)(const Arguments&) = nullptr;
};

inline constexpr std::size_t any_number = static_cast<std::size_t>(-1);

struct CommandGroup {
  std::string job{};
  std::vector<Command> commands{};
};

/// Both are in the order that help lists them.
std::vector<CommandGroup> command_groups();
std::vector<Command> commands();
/// The command's own options, then those of its reports, then --help.
std::vector<Option> all_options(const Command& command);
/// Throws an Error if the words do not fit the command.
Arguments parse_arguments(const Command& command, const std::vector<std::string>& words);
/// Runs the command that `words` name, and returns the exit code.
int dispatch(const std::vector<std::string>& words);

std::string general_help();
std::string command_help(const Command& command);
/// "-n, --runs N"
std::string spelling(const Option& option);
std::string explanation(const Option& option);
/// "holdfast check [OPTIONS] [NAME...]"
std::string synopsis(const Command& command);

/// On stderr, masked.
void warn(std::string_view message);

int run_canary(const Arguments& arguments);

}  // namespace holdfast::cli
