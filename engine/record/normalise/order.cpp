#include <vector>

#include "engine/record/normalise/builtin.hpp"
#include "engine/record/normalise/normalise.hpp"
#include "engine/record/normalise/scan.hpp"

namespace holdfast::normalise {
namespace {

/// A line from `/6` on, if it starts as CTest's and Ninja's do. The total stays: it is a count.
std::string_view without_counter(std::string_view line) {
  constexpr std::string_view numerals = "0123456789";
  const bool ninja = line.starts_with('[');
  const auto first = line.find_first_not_of(' ', ninja ? 1 : 0);
  const auto slash = line.find_first_not_of(numerals, first);
  if (slash == std::string_view::npos || slash == first || line[slash] != '/') return line;
  const auto after = line.find_first_not_of(numerals, slash + 1);
  if (after == std::string_view::npos || after == slash + 1) return line;
  const bool counts = ninja ? line.substr(after).starts_with("] ")
                            : starts_with_any(line.substr(after), " Test #", " Test  ");
  return counts ? line.substr(slash) : line;
}

std::string_view without_percentage(std::string_view line) {
  constexpr std::size_t width = std::string_view(" [100%]").size();
  if (!line.ends_with("%]") || line.size() < width || line.substr(line.size() - width, 2) != " [")
    return line;
  // Elsewhere a percentage in brackets may well be a result.
  if (line.find(".py") == std::string_view::npos) return line;
  line.remove_suffix(width);
  return line.substr(0, line.find_last_not_of(' ') + 1);
}

}  // namespace

bool sort_lines(std::string_view text, const std::function<void(std::string_view)>& sink) {
  // Offsets take half the room of views, which matters when the lines are short.
  struct Span {
    std::uint32_t start;
    std::uint32_t size;
  };
  static_assert(unordered_limit < UINT32_MAX);
  std::vector<Span> lines;
  bool changed = !text.empty() && !text.ends_with('\n');
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find('\n', start), text.size());
    const auto line = without_percentage(without_counter(text.substr(start, end - start)));
    changed = changed || line.size() != end - start;
    lines.push_back(
        {static_cast<std::uint32_t>(line.data() - text.data()), static_cast<std::uint32_t>(line.size())});
    start = end + 1;
  }
  const auto view = [&](Span span) { return std::string_view(text.data() + span.start, span.size); };
  const auto before = [&](Span left, Span right) { return view(left) < view(right); };
  changed = changed || !std::is_sorted(lines.begin(), lines.end(), before);
  std::sort(lines.begin(), lines.end(), before);

  std::string piece;
  for (const Span line : lines) {
    piece.append(view(line)) += '\n';
    if (piece.size() >= 65536) {
      sink(piece);
      piece.clear();
    }
  }
  sink(piece);
  return changed;
}

}  // namespace holdfast::normalise
