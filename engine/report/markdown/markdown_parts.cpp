#include "engine/report/markdown/markdown_parts.hpp"

#include "engine/report/writers/escape.hpp"
#include "engine/report/writers/wording.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::writers::markdown {
namespace {

/// The hosts turn "@name", "#12" and their like into mentions and links after rendering, so no backslash
/// stops them. Code is left alone.
const Regex& reference() {
  static const Regex pattern(
      R"((?:@[\pL\pN_][\pL\pN_/-]*|(?:[#!]|\bGH-)\d+\b|\B:[a-z0-9_+-]*[a-z][a-z0-9_+-]*:\B)+)");
  return pattern;
}

std::string escaped(std::string_view line) {
  static const Regex sign(R"([\\`*_\[\]<>|&~$#])");
  // An address would become a link.
  return replace_all(replace_all(sign.replace_all(line, R"(\\\0)"), ":/", ":\\/"), "www.", "www\\.");
}

/// A run of backticks longer than any in `text`.
std::string fence_for(std::string_view text, std::size_t least) {
  std::size_t run = 0;
  for (const char c : text) {
    run = c == '`' ? run + 1 : 0;
    least = std::max(least, run + 1);
  }
  return std::string(least, '`');
}

}  // namespace

std::string backslashed(std::string_view line) {
  std::string result;
  const char* done = line.data();
  for (const auto& match : reference().find_all(line)) {
    result += fmt::format("{}`{}`", escaped({done, match[0].data()}), match[0]);
    done = match[0].data() + match[0].size();
  }
  return result + escaped({done, line.data() + line.size()});
}

std::string prose(std::string_view text, std::size_t bytes) { return backslashed(single_line(text, bytes)); }

std::string code(std::string_view text) {
  const auto line = single_line(text, 400);
  if (line.empty()) return "";
  const auto fence = fence_for(line, 1);
  return fmt::format("{0}{1}{2}{1}{0}", fence, fence.size() > 1 ? " " : "", line);
}

std::string code_cell(std::string_view text) { return replace_all(code(text), "|", "\\|"); }

std::string block(std::string_view detail) {
  auto text = shorten(printable(detail), 3000);
  if (!text.ends_with('\n')) text += '\n';
  return fmt::format("{0}{1}\n{2}{0}\n\n", fence_for(text, 3), wording::is_diff(text) ? "diff" : "text",
                     text);
}

std::string folded(std::string_view title, std::string_view body) {
  return fmt::format("<details><summary>{}</summary>\n\n{}</details>\n\n",
                     reference().replace_all(escape_markup(single_line(title, 200)), R"(<code>\0</code>)"),
                     body);
}

std::string more(std::size_t total, std::size_t shown, std::string_view noun) {
  if (total <= shown) return "";
  return fmt::format("… and {} in the JSON report.\n\n", plural(total - shown, fmt::format("more {}", noun)));
}

}  // namespace holdfast::writers::markdown
