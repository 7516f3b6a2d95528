#pragma once
// As much of CMake's language as it takes to tell which executables a project has.

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace holdfast::gate::init::cmake {

using Arguments = std::vector<std::string>;
using Variables = std::map<std::string, std::string>;
/// Values of options, by name.
using Switches = std::map<std::string, bool>;

struct Word {
  std::string text{};
  bool quoted = false;
};

struct Command {
  std::string name{};  ///< in lower case
  std::vector<Word> words{};
};

/// What a variable that is not known expands to.
inline constexpr std::string_view unknown = "<unknown>";

std::vector<Command> parse(std::string_view script);
/// Fills in variables and splits lists.
Arguments expand(const std::vector<Word>& words, const Variables& variables);
bool is_on(std::string_view value);

/// What it takes for a branch to be entered.
struct Guard {
  Switches switches{};
  bool possible = true;
  bool needs_library = false;  ///< one that the machine may lack, other than the harness

  void add(const Guard& inner);
};

/// The easiest way to make `condition` come out as `wanted`, given the options' defaults. What cannot be
/// known without configuring is taken to be as wanted.
Guard guard_for(const Arguments& condition, bool wanted, const Switches& options);

}  // namespace holdfast::gate::init::cmake
