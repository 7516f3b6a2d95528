// The parts of text.hpp that know about UTF-8 and terminals.
#include <holdfast/base/text.hpp>

#include <algorithm>
#include <array>

namespace holdfast {
namespace {

constexpr char32_t invalid = 0xFFFFFFFF;

bool is_continuation(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) == 0x80; }

/// Removes one character from the front of `text`, or one byte if that is not valid UTF-8.
char32_t take_character(std::string_view& text) {
  const auto lead = static_cast<unsigned char>(text.front());
  const std::size_t length = lead < 0x80   ? 1
                             : lead < 0xC2 ? 0
                             : lead < 0xE0 ? 2
                             : lead < 0xF0 ? 3
                             : lead < 0xF5 ? 4
                                           : 0;
  char32_t code = length == 1 ? lead : lead & (0x7FU >> length);
  bool valid = length != 0 && length <= text.size();
  for (std::size_t i = 1; valid && i < length; ++i) {
    valid = is_continuation(text[i]);
    code = code << 6 | (static_cast<unsigned char>(text[i]) & 0x3FU);
  }
  constexpr std::array<char32_t, 5> least{0, 0, 0x80, 0x800, 0x10000};
  valid = valid && code >= least[length] && code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF);
  text.remove_prefix(valid ? length : 1);
  return valid ? code : invalid;
}

std::size_t columns_of(char32_t code) {
  const auto in = [code](char32_t low, char32_t high) { return code >= low && code <= high; };
  if (in(0x300, 0x36F) || in(0x200B, 0x200F) || in(0xFE00, 0xFE0F)) return 0;
  const bool wide = in(0x1100, 0x115F) || in(0x2E80, 0xA4CF) || in(0xAC00, 0xD7A3) || in(0xF900, 0xFAFF) ||
                    in(0xFF00, 0xFF60) || in(0x1F300, 0x1FAFF) || in(0x20000, 0x3FFFD);
  return wide ? 2 : 1;
}

}  // namespace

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
  const std::string plain = strip_ansi(text);
  std::string result;
  result.reserve(plain.size());
  for (std::string_view rest = plain; !rest.empty();) {
    const char* start = rest.data();
    const char32_t code = take_character(rest);
    if (code == '\r' && rest.starts_with('\n')) continue;
    const bool control = (code < 0x20 && code != '\n' && code != '\t') || (code >= 0x7F && code < 0xA0);
    if (control || code == invalid || code == 0xFFFE || code == 0xFFFF) {
      result += "\xEF\xBF\xBD";
    } else {
      result.append(start, rest.data());
    }
  }
  return result;
}

std::string shorten(std::string_view text, std::size_t bytes) {
  constexpr std::string_view ellipsis = "…";
  if (text.size() <= bytes) return std::string(text);
  std::size_t end = bytes - std::min(bytes, ellipsis.size());
  for (int back = 0; back < 3 && end > 0 && is_continuation(text[end]); ++back) --end;
  return std::string(text.substr(0, end)).append(ellipsis);
}

std::size_t display_width(std::string_view text) {
  std::size_t width = 0;
  while (!text.empty()) width += columns_of(take_character(text));
  return width;
}

}  // namespace holdfast
