#pragma once
// The tests that a source file declares, as far as a pattern and its indentation show. No language is parsed.

#include <string>
#include <string_view>
#include <vector>

#include "engine/source/source_text.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::checks::flake {

struct Declaration {
  std::string name{};                 ///< empty if the code works it out
  std::vector<std::string> scopes{};  ///< the names of the suites, classes and modules around it
  std::string suite{};                ///< as the declaration itself names it
  int first_line = 0;                 ///< with its decorators
  int last_line = 0;
  std::string code{};  ///< without comments and layout
};

/// `start` is a SourceSyntax's `declaration`.
std::vector<Declaration> declarations_in(std::string_view source, const Regex& start, Language language);

}  // namespace holdfast::checks::flake
