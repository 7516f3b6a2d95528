#include <algorithm>
#include <fstream>

#include <fmt/format.h>

#include "engine/base/secrets.hpp"
#include "engine/base/text.hpp"
#include "engine/diff/diff.hpp"
#include "engine/record/verify.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::checks::record {

namespace fs = std::filesystem;

namespace {

/// Only this much from the first difference on is diffed, which bounds memory.
constexpr std::size_t window_bytes = std::size_t{2} << 20;
constexpr std::size_t window_lines = 50'000;
constexpr std::size_t shown_lines = 60;
constexpr std::size_t shown_width = 240;
constexpr std::size_t context_lines = 3;

/// What build tools print only when there is something to build.
constexpr std::array chatter{
    R"(^\s*(Compiling|Downloading|Downloaded|Updating|Locking|Blocking) )",
    R"(^go: (downloading|finding) )",
    R"(^g?make(\[\d+\])?: (Entering|Leaving|Nothing|.* is up to date))",
    R"(^(\[ *\d+%\]|\[\d+/\d+\]) (Building|Linking|Built|Generating) )",
    R"(^ninja: (no work|Entering))",
    R"(^npm (notice|warn) )",
};

std::string read_range(const fs::path& path, std::uint64_t offset, std::size_t size) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw Error(fmt::format("cannot read {}", path.string()));
  std::string bytes(size, '\0');
  file.seekg(static_cast<std::streamoff>(offset)).read(bytes.data(), static_cast<std::streamsize>(size));
  bytes.resize(static_cast<std::size_t>(file.gcount()));
  return bytes;
}

struct Position {
  std::uint64_t offset = 0;
  std::uint64_t line = 1;
  bool inside_line = false;
};

Position first_difference(const fs::path& left, const fs::path& right) {
  constexpr std::size_t step = std::size_t{256} << 10;
  for (Position at;;) {
    const auto ours = read_range(left, at.offset, step);
    const auto theirs = read_range(right, at.offset, step);
    const auto end = ours == theirs
                         ? ours.end()
                         : std::mismatch(ours.begin(), ours.end(), theirs.begin(), theirs.end()).first;
    const auto same = static_cast<std::size_t>(end - ours.begin());
    at.offset += same;
    at.line += static_cast<std::uint64_t>(std::count(ours.begin(), end, '\n'));
    if (same < step) return at;
  }
}

/// A few lines earlier or, far into a long line, a few words earlier.
Position with_context(const fs::path& path, Position at) {
  const auto reach = static_cast<std::size_t>(std::min<std::uint64_t>(at.offset, 4096));
  const std::string before = read_range(path, at.offset - reach, reach);
  std::size_t start = before.rfind('\n') + 1;
  // Starting inside a secret would show the rest of it.
  if (reach - start > shown_width - 40)
    return {.offset = at.offset - reach +
                      known_secrets()->settled_length(std::string_view(before).substr(0, reach - 60)),
            .line = at.line,
            .inside_line = true};
  for (std::size_t count = 0; count < context_lines && start > 0; ++count) {
    const std::size_t earlier = start < 2 ? 0 : before.rfind('\n', start - 2) + 1;
    if (earlier == 0 && reach < at.offset) break;
    start = earlier;
    --at.line;
  }
  return {.offset = at.offset - (reach - start), .line = at.line};
}

struct Window {
  std::string text;
  bool cut = false;
};

Window window_at(const fs::path& path, const Position& start) {
  std::string text = read_range(path, start.offset, window_bytes + 1);
  std::size_t end = 0;
  for (std::size_t lines = 0; lines < window_lines; ++lines) {
    const auto next = text.find('\n', end);
    if (next == std::string::npos) {
      if (text.size() <= window_bytes || lines <= context_lines) end = text.size();
      break;
    }
    end = next + 1;
  }
  const bool cut = end < text.size() || text.size() > window_bytes;
  text.resize(end);
  return {.text = start.inside_line ? "…" + text : std::move(text), .cut = cut};
}

/// Windows of equal size end at different lines once a line was added. This cuts `longer` after the lines
/// with which `shorter` ends, so that the cut itself does not show as a change.
bool end_alike(std::string& longer, const std::string& shorter) {
  const std::string_view tail =
      std::string_view(shorter).substr(shorter.size() - std::min<std::size_t>(shorter.size(), 256));
  const auto at = tail.empty() ? std::string::npos : longer.rfind(tail);
  if (at == std::string::npos || at < longer.size() / 2) return false;
  longer.resize(at + tail.size());
  return true;
}

normalise::Choices remedy_for(const std::string& before, const std::string& after) {
  std::vector<std::string> patterns;
  for (const std::string pattern : chatter) {
    const Regex regex("(?m)" + pattern);
    if (regex.found_in(before) || regex.found_in(after)) patterns.push_back(pattern);
  }
  for (const normalise::Choices& choices :
       {normalise::Choices{.unordered = true}, normalise::Choices{.drop = patterns},
        normalise::Choices{.drop = patterns, .unordered = true}}) {
    const auto filters = normalise::line_filters(choices);
    if (normalise::text(before, {}, filters) == normalise::text(after, {}, filters)) return choices;
  }
  return {};
}

/// Makes visible what would otherwise leave two lines looking the same.
std::string shown(std::string_view line) {
  return shorten(
      replace_all(replace_all(masked(line).substr(0, shown_width + 4), "\r", "\\r"), "\x1b", "\\e"),
      shown_width);
}

}  // namespace

Difference difference(const fs::path& recorded, const fs::path& now) {
  const Position first = first_difference(recorded, now);
  const Position start = with_context(recorded, first);
  Window before = window_at(recorded, start);
  Window after = window_at(now, start);
  const bool cut = before.cut || after.cut;
  if (before.cut && after.cut && !end_alike(before.text, after.text)) end_alike(after.text, before.text);

  Difference result{.first_line = first.line};
  const std::string diff = diff_lines(before.text, after.text, shown_lines, start.line);
  for (const auto line : split(std::string_view(diff).substr(0, diff.size() - 1), '\n'))
    result.diff += shown(line) + "\n";
  if (cut) result.diff += "… the output goes on, and later differences are not shown\n";
  // A lone final line end is no matter of order.
  if (!cut && !start.inside_line && trim(before.text) != trim(after.text))
    result.remedy = remedy_for(before.text, after.text);
  return result;
}

}  // namespace holdfast::checks::record
