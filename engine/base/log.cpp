// The excerpts of text.hpp.
#include <algorithm>

#include "engine/base/secrets.hpp"
#include "engine/base/text.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast {
namespace {

/// A long line's cause is as often at its end as at its start.
std::string both_ends(std::string_view line) {
  constexpr std::size_t each = 200;
  if (line.size() <= 2 * each) return std::string(line);
  auto tail = line.size() - each;
  while (tail < line.size() && (line[tail] & 0xC0) == 0x80) ++tail;
  return shorten(line, each).append(line.substr(tail));
}

std::vector<std::string_view> tail_of(std::string_view text, std::size_t count) {
  constexpr std::size_t window = std::size_t{64} << 10;
  text = text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
  auto lines = split_lines(text.substr(text.size() - std::min(text.size(), window)));
  lines.erase(lines.begin(), lines.end() - static_cast<std::ptrdiff_t>(std::min(lines.size(), count)));
  return lines;
}

}  // namespace

std::string last_lines(std::string_view text, std::size_t count) {
  std::string result;
  for (const auto line : tail_of(text, count)) result.append(both_ends(masked(line))).push_back('\n');
  return result;
}

std::string log_excerpt(std::string_view text, std::size_t count) {
  // Rust gives a panic's message, and CMake an error's, on the next line.
  static const Regex cause(
      R"((?im)(?:\berror(?:\[\w+\]|\s+\w+)?:|\w(?:error|exception): |\bfatal\b|\bpanic:|terminate called|)"
      R"(assertion .*failed|undefined reference|no such file|not found$|permission denied|segmentation fault)[^\n]*|)"
      R"((?:panicked at|cmake error)[^\n]*\n?[^\n]*)");
  const auto tail = tail_of(text, count);
  const auto found = cause.find(text);
  if (found.empty() || (!tail.empty() && found[0].data() >= tail.front().data()))
    return last_lines(text, count);
  const auto at = static_cast<std::size_t>(found[0].data() - text.data());
  const auto begin = text.rfind('\n', at) + 1;
  return last_lines(text.substr(begin, at + found[0].size() - begin), 2) + "[…]\n" + last_lines(text, count);
}

}  // namespace holdfast
