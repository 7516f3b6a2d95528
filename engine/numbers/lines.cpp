#include "engine/numbers/lines.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/numbers/digits.hpp"

namespace holdfast::numbers {
namespace {

constexpr std::size_t output_limit_mib = 64;
constexpr std::string_view output_remedy = "print less, or write the results to $HOLDFAST_REPORT";

/// Whether `frame` only turns a spinner or refreshes the first fields of `shown`, leaving the rest standing.
/// Any other short frame replaces the line: "999.5" over "1000.5" must not read as 999.55.
bool touches_up(std::string_view shown, std::string_view frame) {
  constexpr int spinner_width = 3;
  if (is_digit(frame.back()) || is_letter(frame.back()) || frame.back() == '%') return false;
  const auto in_field = [](char c) { return is_digit(c) || c == ' ' || c == '.' || c == ','; };
  if (is_digit(shown[frame.size()]) && in_field(shown[frame.size() - 1]) && shown[frame.size() - 1] != ' ') {
    return false;
  }
  int changes = 0;
  for (std::size_t at = 0; at < frame.size(); ++at) {
    if (frame[at] != shown[at] && !(in_field(frame[at]) && in_field(shown[at]))) ++changes;
  }
  return changes <= spinner_width;
}

std::string without_controls(std::string_view frame) {
  std::string text;
  for (const char c : strip_ansi(frame)) {
    if (c != '\b') {
      text += c;
    } else if (!text.empty()) {
      text.pop_back();
    }
  }
  return text;
}

std::string redrawn(std::string_view raw) {
  std::string returns(raw);
  for (const auto* home : {"\x1b[G", "\x1b[0G", "\x1b[1G"}) returns = replace_all(returns, home, "\r");
  std::string shown;
  std::size_t numbers_end = 0;
  for (std::size_t at = 0; at < returns.size();) {
    const auto end = std::min(returns.find('\r', at), returns.size());
    const auto part = std::string_view(returns).substr(at, end - at);
    at = end + 1;
    const bool erases = contains(part, "\x1b[K") || contains(part, "\x1b[0K") || contains(part, "\x1b[2K");
    const std::string frame = without_controls(part);
    if (frame.empty() && !erases) continue;
    if (!erases && frame.size() < numbers_end && touches_up(shown, frame)) {
      shown.replace(0, frame.size(), frame);
    } else {
      shown = frame;
      numbers_end = shown.find_last_of("0123456789") + 1;
    }
  }
  return shown;
}

/// No pattern matches across an invalid byte, so a row with one would be neither read nor missed.
std::string as_utf8(std::string line) {
  const bool is_ascii = std::ranges::all_of(line, [](char c) { return (c & 0x80) == 0; });
  return is_ascii ? std::move(line) : printable(line);
}

}  // namespace

void refuse_beyond_limit(std::size_t count, std::string_view things) {
  if (count > 1'000'000) {
    throw Error(fmt::format("one run printed more than a million {}: {}", things, output_remedy));
  }
}

std::vector<Line> visible_lines(const std::vector<Stream>& streams, const ExtractOptions& options) {
  std::size_t bytes = 0;
  std::size_t count = 0;
  for (const auto& stream : streams) {
    bytes += stream.text.size();
    if (bytes > output_limit_mib << 20) {
      throw Error(fmt::format("one run printed more than {} MiB: {}", output_limit_mib, output_remedy));
    }
    count += static_cast<std::size_t>(std::ranges::count(stream.text, '\n'));
  }
  refuse_beyond_limit(count, "lines");

  std::vector<Line> lines;
  for (const auto& stream : streams) {
    // So that nothing which spans lines runs on from one stream into the next.
    if (!lines.empty()) lines.push_back({"", stream.name, 0});
    bool started = !options.from;
    int number = 0;
    for (const auto raw : split_lines(without_byte_order_mark(stream.text))) {
      Line line{is_plain_ascii(raw) ? std::string(raw) : as_utf8(redrawn(raw)), stream.name, ++number};
      started = started || options.from->found_in(line.text);
      const auto drops = [&](const Regex& pattern) { return pattern.found_in(line.text); };
      if (started && std::ranges::none_of(options.drop, drops)) {
        lines.push_back(std::move(line));
      }
    }
  }
  return lines;
}

}  // namespace holdfast::numbers
