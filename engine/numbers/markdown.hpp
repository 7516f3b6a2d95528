#pragma once
// As much of Markdown as it takes to tell a live comment from an example of one.

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace holdfast::numbers {

struct Comment {
  std::string_view body{};
  std::size_t begin = 0;
  std::size_t end = 0;
  std::size_t paragraph = 0;  ///< where its paragraph, list item or table row starts
  bool closed = true;
  std::string_view table_header{};  ///< the first line of the table that it is in
  bool in_code_block = false;
};

/// The HTML comments outside code spans.
std::vector<Comment> comments_in(std::string_view document);

/// The cells of a table's row, or of its beginning.
std::vector<std::string> cells_of_row(std::string_view row);

/// `text`, byte for byte, with spaces in place of emphasis, tags, links' targets and line ends.
std::string without_markup(std::string_view text);

}  // namespace holdfast::numbers
