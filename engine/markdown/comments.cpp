#include "engine/markdown/comments.hpp"

#include <algorithm>
#include <memory>
#include <optional>

#include <cmark-gfm-core-extensions.h>
#include <cmark-gfm.h>

#include "engine/base/text.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::markdown {
namespace {

/// A marker that lacks its "-->" must not swallow the next one.
Comment comment_at(std::string_view document, std::size_t at) {
  const auto rest = document.substr(at + 4);
  const auto text = rest.substr(0, rest.find("<!--"));
  const auto close = text.find("-->");
  if (close == std::string_view::npos) return {text.substr(0, 200), at, at + 4, 0, false};
  return {text.substr(0, close), at, at + 4 + close + 3};
}

/// One that has several lines may hide the start of a fence.
bool is_wanted(const Comment& comment) {
  return !comment.closed || contains(comment.body, "\n") || contains(lower(comment.body), "holdfast");
}

/// cmark-gfm's positions of inline nodes are unreliable, so each comment is numbered in a copy of the text.
/// No tag or one-line comment starts an HTML block in the copy, so a marker stays in the paragraph above it.
std::string numbered(std::string_view document, std::vector<Comment>& comments) {
  std::string copy;
  for (std::size_t at = 0, backslashes = 0, line_start = 0; at < document.size(); ++at) {
    if (backslashes % 2 == 0 && document.substr(at).starts_with("<!--") &&
        is_wanted(comment_at(document, at))) {
      Comment& comment = comments.emplace_back(comment_at(document, at));
      // One that the tree leaves out, as in a cell beyond a table's last column, still counts.
      comment.paragraph = line_start;
      copy += comment.closed && contains(comment.body, "\n") ? "<!--\x01" : "x<!--\x01";
      copy += std::to_string(comments.size() - 1) + '\x01';
      at += 3;
    } else if (document.substr(at).starts_with("-->") &&
               (comments.empty() || comments.back().end != at + 3)) {
      copy += 'x';
    } else {
      copy += document[at] == '<' || document[at] == '\x01' ? 'x' : document[at];
    }
    backslashes = document[at] == '\\' ? backslashes + 1 : 0;
    if (is_among(document[at], "\r\n")) line_start = at + 1;
  }
  return copy;
}

using Tree = std::unique_ptr<cmark_node, decltype(&cmark_node_free)>;

bool is(cmark_node* node, std::string_view type) {
  return node != nullptr && cmark_node_get_type_string(node) == type;
}

void for_each_literal(cmark_node* root, const auto& visit) {
  const std::unique_ptr<cmark_iter, decltype(&cmark_iter_free)> walk(cmark_iter_new(root), cmark_iter_free);
  while (cmark_iter_next(walk.get()) != CMARK_EVENT_DONE) {
    cmark_node* node = cmark_iter_get_node(walk.get());
    if (const char* literal = cmark_node_get_literal(node)) visit(node, literal);
  }
}

std::string text_of(cmark_node* cell) {
  std::string text;
  for_each_literal(
      cell, [&](cmark_node* node, const char* literal) { text += is(node, "html_inline") ? " " : literal; });
  return text;
}

struct ParsedLine {
  std::string_view text{};  ///< in the numbered copy
  std::size_t offset = 0;   ///< in the document
};

void place(Comment& comment, cmark_node* node, std::string_view document,
           const std::vector<ParsedLine>& lines) {
  while ((cmark_node_get_type(node) & CMARK_NODE_TYPE_MASK) == CMARK_NODE_TYPE_INLINE)
    node = cmark_node_parent(node);
  comment.in_code_block = is(node, "code_block");
  if (is(node, "table_cell")) {
    cmark_node* first = cmark_node_first_child(cmark_node_parent(node));
    cmark_node* header =
        cmark_node_first_child(cmark_node_first_child(cmark_node_parent(cmark_node_parent(node))));
    for (cmark_node* cell = first; cell != node; cell = cmark_node_next(cell))
      header = cmark_node_next(header);
    comment.column_label = text_of(header);
    if (first != node) comment.row_label = text_of(first);
    return;
  }
  // A table that lacks its line of dashes is a paragraph, but was meant as rows.
  if (document[comment.paragraph] == '|') return;
  // A marker on a line of its own is about the heading or the text just above it.
  cmark_node* above = cmark_node_previous(node);
  if ((is(above, "heading") || is(above, "paragraph")) &&
      cmark_node_get_end_line(above) + 1 >= cmark_node_get_start_line(node))
    node = above;
  const auto line = static_cast<std::size_t>(std::max(cmark_node_get_start_line(node), 1));
  const auto column = static_cast<std::size_t>(std::max(cmark_node_get_start_column(node), 1));
  comment.paragraph = std::min(lines.at(line - 1).offset + column - 1, comment.begin);
}

std::string shown_for(std::string_view markup, std::string_view before, std::string_view after) {
  if (markup.starts_with('&')) {
    const Tree entity(cmark_parse_document(markup.data(), markup.size(), 0), cmark_node_free);
    return text_of(entity.get());
  }
  static const Regex raised(R"((?i)^<su[pb]\b)"), number_goes_on(R"(^[.,]?\d)");
  static const Regex inline_markup(R"((?i)^(?:[*`_\\]|</?(?:b|i|em|strong|span|code|wbr)\b))");
  if (raised.found_in(markup)) return "^";
  const bool is_in_number = !before.empty() && contains("0123456789.,", before.substr(before.size() - 1)) &&
                            number_goes_on.found_in(after.substr(0, 2)) && inline_markup.found_in(markup);
  return is_in_number ? "" : " ";
}

/// With its line end, which may be a lone CR.
std::string_view first_line(std::string_view text) {
  const auto end = std::min(text.find_first_of("\r\n"), text.size());
  return text.substr(0, end + (text.substr(end).starts_with("\r\n") ? 2 : 1));
}

/// What a line has before its first word, by which it opens or continues blocks; none if it may do more.
std::optional<std::string_view> lead_of(std::string_view line) {
  const auto word = line.find_first_not_of(" \t\r\n>*+-_=|#:.)0123456789");
  if (word == std::string_view::npos || contains_any(line, "\x01~") || contains(line, "-->") ||
      contains(line, "```") || static_cast<std::size_t>(std::ranges::count(line, '`')) % 2 == 1)
    return std::nullopt;
  return line.substr(0, word);
}

/// The lines that can bear on a comment. A tree of them all would take sixty times their size.
std::vector<ParsedLine> outline_of(std::string_view document, std::string_view copy) {
  constexpr std::size_t most_lines = 1'000'000, most_bytes = std::size_t{16} << 20;
  constexpr const char* too_much =
      "a doc has more than the limit of 16 MiB, or a million lines, of fences and of text with markers";
  std::vector<ParsedLine> lines;
  std::size_t block = 0, alike = 0;
  bool matters = false, after_blank = false;
  std::optional<std::string_view> last_lead;
  for (std::size_t at = 0; at < document.size(); at += first_line(document.substr(at)).size()) {
    const auto line = first_line(copy);
    copy.remove_prefix(line.size());
    const bool is_blank = trim(line).empty();
    // What starts at the margin after a blank line depends on nothing above but an open fence or comment.
    if (after_blank && !is_blank && line[0] != ' ' && line[0] != '\t') {
      if (!matters) lines.resize(block);
      block = lines.size();
      matters = false;
    }
    after_blank = is_blank;
    matters = matters || contains(line, "\x01") || contains(line, "-->") || contains(line, "```") ||
              contains(line, "~~~");
    // Nor does the middle of a run of lines that start alike.
    const auto lead = is_blank ? std::optional<std::string_view>("\n") : lead_of(line);
    alike = lead && lead == last_lead ? alike + 1 : 1;
    last_lead = lead;
    if (alike > 3) lines.pop_back();
    if (lines.size() == most_lines) throw Error(too_much);
    lines.push_back({line, at});
  }
  if (!matters) lines.resize(block);
  std::size_t bytes = 0;
  for (const auto& line : lines) bytes += line.text.size();
  if (bytes > most_bytes) throw Error(too_much);
  return lines;
}

}  // namespace

std::vector<Comment> comments_in(std::string_view document) {
  std::vector<Comment> comments;
  const std::string copy = numbered(document, comments);
  const auto outline = outline_of(document, copy);

  cmark_gfm_core_extensions_ensure_registered();
  const std::unique_ptr<cmark_parser, decltype(&cmark_parser_free)> parser(cmark_parser_new(0),
                                                                           cmark_parser_free);
  cmark_parser_attach_syntax_extension(parser.get(), cmark_find_syntax_extension("table"));
  for (const auto& line : outline) cmark_parser_feed(parser.get(), line.text.data(), line.text.size());
  const Tree root(cmark_parser_finish(parser.get()), cmark_node_free);
  static const Regex comment_number(R"(\x01(\d{1,9})\x01)");
  for_each_literal(root.get(), [&](cmark_node* node, const char* literal) {
    for (const auto& match : comment_number.find_all(literal)) {
      const auto index = std::stoul(std::string(match[1]));
      if (index >= comments.size()) continue;  // spelled with character references
      if (is(node, "code")) comments[index].end = 0;
      place(comments[index], node, document, outline);
    }
  });
  std::erase_if(comments, [](const Comment& comment) { return comment.end == 0; });
  return comments;
}

PlainText without_markup(std::string_view markdown) {
  static const Regex markup(
      R"((?s)<!--.*?-->|</?[a-zA-Z][^<>]*>|\]\([^()]*\)|\]\[[^\[\]]*\]|\[\^[^\]]*\]|&#?\w+;|[*`~\[\]\\]+|[\r\n]|\b_+|_+\b)");
  PlainText plain;
  std::size_t done = 0;
  const auto copy_to = [&](std::size_t end) {
    for (; done < end; ++done) {
      plain.text += markdown[done];
      plain.origins.push_back(done);
    }
  };
  for (const auto& match : markup.find_all(markdown)) {
    copy_to(static_cast<std::size_t>(match[0].data() - markdown.data()));
    plain.text += shown_for(match[0], plain.text, markdown.substr(done + match[0].size()));
    plain.origins.resize(plain.text.size(), done);
    done += match[0].size();
  }
  copy_to(markdown.size());
  plain.origins.push_back(done);
  return plain;
}

}  // namespace holdfast::markdown
