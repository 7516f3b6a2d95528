#pragma once
// The HTML comments of a Markdown document, and where in its structure they stand.

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace holdfast::markdown {

struct Comment {
  std::string_view body{};
  std::size_t begin = 0;
  std::size_t end = 0;
  std::size_t paragraph = 0;  ///< where its paragraph, list item or table row starts
  bool closed = true;
  bool in_code_block = false;
  std::string column_label{};  ///< in a table, its column's header
  std::string row_label{};     ///< the first cell of its row, if it is in another
};

/// Those outside code spans that mention holdfast, and some others.
std::vector<Comment> comments_in(std::string_view document);

/// Text as a reader sees it.
struct PlainText {
  std::string text{};
  std::vector<std::size_t> origins{};  ///< of each byte in the Markdown, and last of its end
};

/// Entities are decoded and <sup> becomes ^. Emphasis, other tags, links' targets and line ends become
/// spaces, except between digits.
PlainText without_markup(std::string_view markdown);

}  // namespace holdfast::markdown
