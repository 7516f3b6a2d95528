#pragma once
// Source code without its comments and strings, in which a bracket or an indent means nothing.

#include <optional>
#include <string>
#include <string_view>

namespace holdfast::checks {

enum class Language { c, rust, go, javascript, python };

/// C++ counts as C, and TypeScript as JavaScript.
std::optional<Language> language_of(std::string_view path);

/// Two copies of a text, with everything at the same offset.
struct Blanked {
  std::string code{};      ///< blanks for its comments
  std::string skeleton{};  ///< and for what is in its strings, and for directives
};
/// In a skeleton, these stand for #if, #else or #elif, and #endif.
inline constexpr char if_mark = '\1', else_mark = '\2', endif_mark = '\3';
Blanked blank_out(Language language, std::string_view text);

}  // namespace holdfast::checks
