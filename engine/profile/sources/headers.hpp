#pragma once
// What an opening brace starts, told from the text before it.

#include <string>
#include <vector>

#include "engine/profile/sources/source_file.hpp"

namespace holdfast::checks::bench::profile {

struct Header {
  enum class Opens {
    block,
    part_of_header,  ///< as a member's initialiser does, or a type that is written out
    scope,
    function
  };
  Opens opens = Opens::block;
  std::vector<std::string> names{};  ///< qualified as they are written
  std::size_t start = 0;             ///< where the declaration starts in the text
};

/// `text` is the part of a skeleton from the end of the last statement.
Header read_header(Language language, std::string_view text, bool in_function);

}  // namespace holdfast::checks::bench::profile
