#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace holdfast {

std::string_view trim(std::string_view text);
std::string lower(std::string_view text);
inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}
/// Whether it is a SHA-1 or SHA-256 id in lower case, or at least so much of one.
inline bool is_hex_id(std::string_view text, std::size_t least) {
  return text.size() >= least && text.size() <= 64 && text.find_first_not_of("0123456789abcdef") == text.npos;
}
constexpr bool is_among(char byte, std::string_view bytes) {
  return std::ranges::find(bytes, byte) != bytes.end();
}
inline bool contains_any(std::string_view text, std::string_view bytes) {
  return text.find_first_of(bytes) != std::string_view::npos;
}
bool is_any(std::string_view text, const auto&... words) { return ((text == words) || ...); }
bool starts_with_any(std::string_view text, const auto&... starts) {
  return (text.starts_with(starts) || ...);
}
bool ends_with_any(std::string_view text, const auto&... ends) { return (text.ends_with(ends) || ...); }
/// Whether all of it is ASCII from the space to the tilde, which no format has to mend.
inline bool is_plain_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; });
}
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);
std::string join(const std::vector<std::string>& parts, std::string_view separator);
/// "a, b, c and 4 more"
std::string join_some(const std::vector<std::string>& parts, std::size_t most);
std::vector<std::string_view> split(std::string_view text, char separator);
/// Lines without their LF or CRLF. A final line end adds no empty line.
std::vector<std::string_view> split_lines(std::string_view text);
/// The end of a log, without blank lines after it and as much as is worth showing in a finding.
std::string last_lines(std::string_view text, std::size_t count);
/// The same, after the first line that sounds like the cause of a failure, if that would be left out.
std::string log_excerpt(std::string_view text, std::size_t count);
std::string_view without_byte_order_mark(std::string_view text);

/// "1 run", "2 runs"
std::string plural(std::integral auto count, std::string_view noun) {
  return std::to_string(count).append(" ").append(noun).append(count == 1 ? "" : "s");
}
/// A fraction as a percentage with sensible precision: "14%", "4.9%", "0.12%".
std::string percent(double fraction);

/// The length of the ECMA-48 sequence that starts at `text`'s ESC. It never reaches past its line.
std::size_t escape_length(std::string_view text);
/// Removes whole terminal escape sequences: colours, cursor moves, titles and links.
std::string strip_ansi(std::string_view text);
/// Valid UTF-8 that XML 1.0 and a terminal both take as text: escape sequences and CRs before LFs go, and
/// invalid bytes and other controls (LF and tab apart) become U+FFFD. Characters that reverse text are
/// escaped.
std::string printable(std::string_view text);
/// Writes each character that could turn the rest of its line around as JSON does: \u202E.
std::string escape_reversals(std::string text);
/// Whether it is valid UTF-8 with no NUL.
bool is_utf8_text(std::string_view text);
/// At most `bytes` long, cut between characters, ending in "…" if it was cut. What is cut is masked first.
std::string shorten(std::string_view text, std::size_t bytes);
/// Terminal columns, counting East Asian wide characters as two.
std::size_t display_width(std::string_view text);

/// Whether all of `text` fits `pattern`, in which `*` is any run of characters and `?` is one.
bool glob_match(std::string_view pattern, std::string_view text);
/// For paths: `*` stays within one name, `**` crosses folders, and a pattern that names a folder takes in
/// everything below it.
bool path_match(std::string_view pattern, std::string_view path);
/// The candidate that `word` is most likely a slip for; empty if none is close.
std::string nearest(std::string_view word, const std::vector<std::string>& candidates);

/// One word for sh, quoted only if it has to be.
std::string shell_quote(std::string_view word);
/// An argv as a line that can be pasted into sh.
std::string shell_join(const std::vector<std::string>& argv);

}  // namespace holdfast
