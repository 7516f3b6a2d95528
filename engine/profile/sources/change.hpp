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
  int first_line = 0;                  ///< the one to point at; if it only lost lines, that after the gap
  bool is_extracted = false;           ///< it is new, but most of its code was in other functions
  bool is_rewording = false;
  bool has_new_decorators = false;
  /// Where the function itself is as it was, the changed constant that it reads.
  std::string constant{};
  Place constant_place{};
};

struct Change {
  std::map<FunctionId, Edit> edits{};          ///< of head's functions whose code is not the base's
  std::map<FunctionId, FunctionId> renamed{};  ///< from the base's id to head's; moved ones too
  std::map<std::string, Place> constants{};  ///< macros and variables outside functions that have a new value
  /// How many functions, top levels and other files it edits, apart from tests and docs. Each might be the
  /// cause.
  std::size_t parts = 0;
};

/// Comments, blanks and the place of a function in its file count for nothing.
Change read_change(const std::vector<ChangedFile>& files);

/// Whether `word` stands in `code` as a whole word.
bool mentions(std::string_view code, std::string_view word);
/// Whether `code` calls a function of that name. A type's name in a declaration is no call of its
/// constructor.
bool calls(std::string_view code, std::string_view name);
/// Whether each line only has its words in another order, a local variable renamed, or a message rewritten.
bool is_rewording(const std::vector<std::string>& before, const std::vector<std::string>& after);
/// "f" of "a::b::f" or "a.b.f".
std::string_view unqualified(std::string_view name);

}  // namespace holdfast::checks::bench::profile
