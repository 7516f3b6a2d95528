// The parts of text.hpp that know about UTF-8 and terminals.
#include <algorithm>

#include <fmt/format.h>
#include <utf8proc.h>

#include "engine/base/secrets.hpp"
#include "engine/base/text.hpp"

namespace holdfast {
namespace {

constexpr utf8proc_int32_t invalid = -1;

bool is_continuation(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) == 0x80; }

/// Removes one character from the front of `text`, or one byte if that is not valid UTF-8.
utf8proc_int32_t take_character(std::string_view& text) {
  utf8proc_int32_t code = invalid;
  const auto length =
      utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &code);
  text.remove_prefix(length > 0 ? static_cast<std::size_t>(length) : 1);
  return code;
}

/// Embeddings, overrides and isolates, each of which can turn the rest of its line around.
bool reverses_text(utf8proc_int32_t code) {
  return (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
}

}  // namespace

bool is_utf8_text(std::string_view text) {
  while (!text.empty()) {
    if (take_character(text) <= 0) return false;
  }
  return true;
}

std::string escape_reversals(std::string text) {
  if (!contains(text, "\xE2\x80") && !contains(text, "\xE2\x81")) return text;
  std::string result;
  for (std::string_view rest = text; !rest.empty();) {
    const char* start = rest.data();
    const auto code = take_character(rest);
    result += reverses_text(code) ? fmt::format("\\u{:04X}", code) : std::string(start, rest.data());
  }
  return result;
}

std::size_t escape_length(std::string_view text) {
  const auto within = [&](std::size_t at, char low, char high) {
    return at < text.size() && text[at] >= low && text[at] <= high;
  };
  if (within(1, ']', ']')) {
    const auto end = text.find_first_of("\a\x1b\n", 2);
    if (end != std::string_view::npos && text[end] == '\a') return end + 1;
    return end != std::string_view::npos && text.substr(end).starts_with("\x1b\\") ? end + 2 : 2;
  }
  const bool control_sequence = within(1, '[', '[');
  std::size_t at = control_sequence ? 2 : 1;
  while (within(at, ' ', control_sequence ? '?' : '/')) ++at;
  return within(at, '0', '~') ? at + 1 : at;
}

std::string strip_ansi(std::string_view text) {
  std::string result;
  for (auto at = text.find('\x1b'); at != std::string_view::npos; at = text.find('\x1b')) {
    result.append(text.substr(0, at));
    text.remove_prefix(at + escape_length(text.substr(at)));
  }
  return result.append(text);
}

std::string printable(std::string_view text) {
  if (is_plain_ascii(text)) return std::string(text);
  const std::string plain = strip_ansi(text);
  std::string result;
  result.reserve(plain.size());
  for (std::string_view rest = plain; !rest.empty();) {
    const char* start = rest.data();
    const auto code = take_character(rest);
    if (code == '\r' && rest.starts_with('\n')) continue;
    const bool control = (code < 0x20 && code != '\n' && code != '\t') || (code >= 0x7F && code < 0xA0);
    if (control || code == invalid || code == 0xFFFE || code == 0xFFFF) {
      result += "\xEF\xBF\xBD";
    } else {
      result.append(start, rest.data());
    }
  }
  return escape_reversals(std::move(result));
}

std::string shorten(std::string_view text, std::size_t bytes) {
  constexpr std::string_view ellipsis = "…";
  if (text.size() <= bytes) return std::string(text);
  // A cut must not leave a piece of a secret that is too short to be known later.
  constexpr std::size_t look_ahead = 4096;
  const bool goes_on = text.size() > bytes + look_ahead;
  std::string whole = masked(text.substr(0, bytes + look_ahead));
  if (whole.size() <= bytes && !goes_on) return whole;
  whole.resize(std::max(whole.size(), bytes + 1), ' ');
  text = whole;
  std::size_t end = bytes - std::min(bytes, ellipsis.size());
  for (int back = 0; back < 3 && end > 0 && is_continuation(text[end]); ++back) --end;
  return std::string(text.substr(0, end)).append(ellipsis);
}

std::size_t display_width(std::string_view text) {
  if (is_plain_ascii(text)) return text.size();
  std::size_t width = 0;
  while (!text.empty()) {
    const auto code = take_character(text);
    width += code < 0x80 ? 1 : static_cast<std::size_t>(utf8proc_charwidth(code));
  }
  return width;
}

}  // namespace holdfast
