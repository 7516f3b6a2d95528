#pragma once
// Where a source file's functions are. It is read by its brackets and indentation, and never compiled.

#include <string>
#include <string_view>
#include <vector>

#include "engine/source/source_text.hpp"

namespace holdfast::checks::bench::profile {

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

}  // namespace holdfast::checks::bench::profile
