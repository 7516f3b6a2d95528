#pragma once
// What a change did to the project's functions.

#include <map>
#include <set>
#include <string>
#include <vector>

#include "engine/checks/context.hpp"

namespace holdfast::checks::bench::profile {

/// A function's file and qualified name. Overloads are one function.
using FunctionId = std::pair<std::string, std::string>;

/// The name of all that a script does outside its named functions.
inline constexpr std::string_view top_level = "(top level)";

struct Edit {
  std::map<int, std::string> added{};  ///< its new lines of code, by their number in head
  int first_line = 0;                  ///< of those or, if it only lost lines, the line after the gap
  bool is_extracted = false;           ///< it is new, but most of its code was in other functions
};

struct Change {
  std::map<FunctionId, Edit> edits{};          ///< of head's functions whose code is not the base's
  std::map<FunctionId, FunctionId> renamed{};  ///< from the base's id to head's; moved ones too
};

/// Comments, blanks and the place of a function in its file count for nothing.
Change read_change(const std::vector<ChangedFile>& files);

/// Whether `word` stands in `code` as a whole word.
bool mentions(std::string_view code, std::string_view word);
/// "f" of "a::b::f" or "a.b.f".
std::string_view unqualified(std::string_view name);

}  // namespace holdfast::checks::bench::profile
