#include <holdfast/numbers/markdown.hpp>

#include <algorithm>
#include <utility>

#include <holdfast/base/regex.hpp>
#include <holdfast/base/text.hpp>
#include <holdfast/numbers/digits.hpp>

namespace holdfast::numbers {
namespace {

/// How far a code span may run, so that stray backticks cost linear time.
constexpr std::size_t longest_span = 4096;

std::size_t run_length(std::string_view text, std::size_t at) {
  return std::min(text.find_first_not_of(text[at], at), text.size()) - at;
}

/// The length of the bullet or number that starts a list item, with its space; else 0.
std::size_t bullet_length(std::string_view content) {
  const auto digits = std::min(content.find_first_not_of("0123456789"), content.size());
  const std::string_view marks = digits > 0 ? ".)" : "-*+";
  const bool marked = digits < content.size() && contains(marks, content.substr(digits, 1));
  return marked && is_blank(char_at(content, digits + 1)) ? digits + 2 : 0;
}

bool is_fence(std::string_view content) {
  return content.starts_with("~~~") ||
         (content.starts_with("```") && !contains(content.substr(run_length(content, 0)), "`"));
}

struct Indented {
  std::size_t columns = 0;
  std::string_view content{};
};

/// A line without its indentation and the marks of any block quotes.
Indented unindent(std::string_view line) {
  Indented result{0, line};
  for (auto& rest = result.content; !rest.empty(); rest.remove_prefix(1)) {
    if (rest[0] == '>' && result.columns < 4) {
      result.columns = 0;
      if (char_at(rest, 1) == ' ') rest.remove_prefix(1);
    } else if (is_blank(rest[0])) {
      result.columns += rest[0] == '\t' ? 4 - result.columns % 4 : 1;
    } else {
      break;
    }
  }
  result.content = trim(result.content);
  return result;
}

bool starts_block(std::string_view content) {
  return content.empty() || bullet_length(content) > 0 || is_fence(content) || content.starts_with('|') ||
         (content.starts_with('#') && is_blank(char_at(content, run_length(content, 0))));
}

bool is_table_rule(std::string_view content) {
  return contains(content, "|") && contains(content, "-") &&
         content.find_first_not_of("|-: \t") == std::string_view::npos;
}

/// Tells the lines of code blocks, fenced or indented, from the others.
class CodeBlocks {
 public:
  bool holds(const Indented& line, bool quoted) {
    auto content = line.content;
    // A fence ends with the block quote that it is in.
    if (!fence_.empty() && (quoted || !fence_quoted_)) {
      const bool closes = content.starts_with(fence_) && run_length(content, 0) == content.size();
      if (closes && line.columns < list_indent_ + 4) fence_ = {};
      return true;
    }
    fence_ = {};
    const bool may_indent = std::exchange(after_break_, content.empty() || content.starts_with('#'));
    if (content.empty()) return false;
    if (may_indent && line.columns >= list_indent_ + 4) return after_break_ = true;
    if (const auto bullet = bullet_length(content)) {
      list_indent_ = line.columns + bullet;
      content = trim(content.substr(bullet));
    } else if (may_indent) {
      list_indent_ = std::min(list_indent_, line.columns);
    }
    if (!is_fence(content)) return false;
    fence_ = content.substr(0, run_length(content, 0));
    fence_quoted_ = quoted;
    return after_break_ = true;
  }

 private:
  std::string_view fence_;
  bool fence_quoted_ = false;
  bool after_break_ = true;
  std::size_t list_indent_ = 0;
};

/// The end of the code span that opens at `at`; of the backticks alone, if their paragraph does not close it.
std::size_t skip_code_span(std::string_view document, std::size_t at) {
  const auto length = run_length(document, at);
  const auto text = document.substr(at + length, longest_span);
  for (auto next = text.find_first_of("`\n"); next != std::string_view::npos;
       next = text.find_first_of("`\n", next)) {
    if (text[next] == '\n') {
      const auto line = text.substr(++next);
      if (starts_block(unindent(line.substr(0, line.find('\n'))).content)) break;
      continue;
    }
    const auto closing = run_length(text, next);
    next += closing;
    if (closing == length) return at + length + next;
  }
  return at + length;
}

/// A marker that lacks its "-->" must not swallow the next one.
Comment comment_at(std::string_view document, std::size_t at) {
  const auto rest = document.substr(at + 4);
  const auto text = rest.substr(0, rest.find("<!--"));
  const auto close = text.find("-->");
  if (close == std::string_view::npos) return {text.substr(0, 200), at, at + 4, 0, false};
  return {text.substr(0, close), at, at + 4 + close + 3};
}

}  // namespace

std::vector<Comment> comments_in(std::string_view document) {
  std::vector<Comment> comments;
  CodeBlocks blocks;
  std::size_t paragraph = 0;
  std::string_view above;
  std::string_view table_header;
  std::size_t at = document.size() - without_byte_order_mark(document).size();
  for (std::size_t begin = at, end = 0; begin < document.size(); begin = end + 1) {
    end = std::min(document.find('\n', begin), document.size());
    if (at <= begin) {
      at = begin;
      const auto raw = document.substr(begin, end - begin);
      const auto line = unindent(raw);
      if (blocks.holds(line, trim(raw).starts_with('>'))) {
        paragraph = end;
        if (const auto open = raw.find("<!--"); open != std::string_view::npos)
          comments.emplace_back(comment_at(document.substr(0, end), begin + open)).in_code_block = true;
        continue;
      }
      if (line.content.empty()) table_header = {};
      if (is_table_rule(line.content)) table_header = above;
      above = line.content;
      // A list item's own number is not one that it quotes.
      if (starts_block(line.content) || !table_header.empty()) {
        paragraph =
            static_cast<std::size_t>(line.content.data() - document.data()) + bullet_length(line.content);
      }
    }
    while (at < end) {
      if (document[at] == '`') {
        at = skip_code_span(document, at);
      } else if (document.substr(at).starts_with("<!--")) {
        comments.push_back(comment_at(document, at));
        comments.back().paragraph = std::min(paragraph, at);
        comments.back().table_header = table_header;
        at = comments.back().end;
      } else {
        at += document[at] == '\\' && at + 1 < end ? 2U : 1U;
      }
    }
  }
  return comments;
}

std::vector<std::string> cells_of_row(std::string_view row) {
  const std::string plain = without_markup(replace_all(row.substr(row.starts_with('|') ? 1 : 0), "\\|", " "));
  std::vector<std::string> cells;
  for (const auto cell : split(plain, '|')) cells.emplace_back(trim(cell));
  return cells;
}

std::string without_markup(std::string_view text) {
  static const Regex markup(
      R"((?s)<!--.*?-->|</?[a-zA-Z][^<>]*>|\]\([^()]*\)|\]\[[^\[\]]*\]|\[\^[^\]]*\]|&#?\w+;|[*`~\[\]\\\r\n]|\b_+|_+\b)");
  std::string plain(text);
  for (const auto& match : markup.find_all(text)) {
    plain.replace(static_cast<std::size_t>(match[0].data() - text.data()), match[0].size(), match[0].size(),
                  ' ');
    // Its own length keeps every offset true.
    if (match[0] == "&times;") plain.replace(static_cast<std::size_t>(match[0].data() - text.data()), 2, "×");
    if (match[0] == "&micro;")
      plain.replace(static_cast<std::size_t>(match[0].data() - text.data()) + 5, 2, "µ");
  }
  return plain;
}

}  // namespace holdfast::numbers
