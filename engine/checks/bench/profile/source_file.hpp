#pragma once
// Where a source file's functions are. It is read by its brackets and indentation, and never compiled.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace holdfast::checks::bench::profile {

enum class Language { c, rust, go, javascript, python };

/// C++ counts as C, and TypeScript as JavaScript.
std::optional<Language> language_of(std::string_view path);

struct Definition {
  std::vector<std::string> scope{};  ///< its namespaces and its type, the outermost first
  std::string name{};
  int first_line = 0;
  int last_line = 0;
};

struct SourceFile {
  Language language = Language::c;
  std::vector<std::string> lines{};  ///< without comments, or blanks that mean nothing
  std::vector<Definition> definitions{};

  /// The innermost one; null outside them all.
  const Definition* definition_at(int line) const;
  std::string qualified_name(const Definition& definition) const;
};

SourceFile read_source(Language language, std::string_view text);

/// Two copies of a text, with everything at the same offset.
struct Blanked {
  std::string code{};      ///< blanks for its comments
  std::string skeleton{};  ///< and for what is in its strings, and for directives
};
/// In a skeleton, these stand for #if, #else or #elif, and #endif.
inline constexpr char if_mark = '\1', else_mark = '\2', endif_mark = '\3';
Blanked blank_out(Language language, std::string_view text);

}  // namespace holdfast::checks::bench::profile
