// The pattern matching of text.hpp.
#include "engine/base/text.hpp"

namespace holdfast {
namespace {

/// Matches a sequence against a pattern with wildcards, going back only to the latest wildcard: that is
/// enough, and keeps the time quadratic at worst. `step` gives how many items a pattern element takes, or 0
/// if it fails.
template <typename Sequence, typename IsWildcard, typename Step>
bool wildcard_match(const Sequence& pattern, const Sequence& items, IsWildcard is_wildcard, Step step) {
  std::size_t p = 0, i = 0, resume_p = 0, resume_i = 0;
  while (i < items.size()) {
    if (p < pattern.size() && is_wildcard(pattern[p])) {
      resume_p = ++p;
      resume_i = i;
    } else if (const std::size_t taken = p < pattern.size() ? step(pattern[p], i) : 0) {
      ++p;
      i += taken;
    } else if (resume_p != 0) {
      p = resume_p;
      i = ++resume_i;
    } else {
      return false;
    }
  }
  while (p < pattern.size() && is_wildcard(pattern[p])) ++p;
  return p == pattern.size();
}

std::vector<std::string_view> path_parts(std::string_view path) {
  auto parts = split(path, '/');
  std::erase_if(parts, [](std::string_view part) { return part.empty() || part == "."; });
  return parts;
}

}  // namespace

bool glob_match(std::string_view pattern, std::string_view text) {
  const auto step = [text](char wanted, std::size_t at) -> std::size_t {
    if (wanted != '?') return wanted == text[at] ? 1 : 0;
    std::size_t end = at + 1;
    while (end < text.size() && (static_cast<unsigned char>(text[end]) & 0xC0) == 0x80) ++end;
    return end - at;
  };
  return wildcard_match(
      pattern, text, [](char c) { return c == '*'; }, step);
}

bool path_match(std::string_view pattern, std::string_view path) {
  std::vector<std::string_view> wanted;
  for (const auto part : path_parts(pattern)) {
    // In GitHub's filters `**.cpp` means what `**/*.cpp` does.
    if (part.starts_with("**") && part.size() > 2) wanted.emplace_back("**");
    wanted.push_back(part);
  }
  wanted.emplace_back("**");
  const auto names = path_parts(path);
  const auto step = [&](std::string_view part, std::size_t at) -> std::size_t {
    return glob_match(part, names[at]) ? 1 : 0;
  };
  return wildcard_match(
      wanted, names, [](std::string_view part) { return part == "**"; }, step);
}

}  // namespace holdfast
