#include "engine/record/normalise/lines.hpp"

namespace holdfast::normalise {
namespace {

/// `prefix`, blanks and then a digit.
bool numbered(std::string_view line, std::string_view prefix) {
  if (!line.starts_with(prefix)) return false;
  const auto at = line.find_first_not_of(' ', prefix.size());
  return at != std::string_view::npos && is_digit(line[at]);
}

LineKind kind_of_numbered(std::string_view line) {
  const std::string_view rest(std::ranges::find_if_not(line, is_digit), line.end());
  if (starts_with_any(rest, ") ", " - ")) return LineKind::name;
  if (!numbered(rest, "/")) return LineKind::other;
  const auto count_end = rest.find_first_not_of("0123456789", 1);
  return count_end != std::string_view::npos && starts_with_any(rest.substr(count_end), " Test ")
             ? LineKind::ctest
             : LineKind::other;
}

LineKind kind_by_start(std::string_view line) {
  if (line.empty()) return LineKind::other;
  if (is_digit(line.front())) return kind_of_numbered(line);
  if (starts_with_any(line, "[       OK ]", "[  FAILED  ]", "[  SKIPPED ]",
                      "--- PASS:", "--- FAIL:", "--- SKIP:") ||
      (line.starts_with("test ") && contains(line, " ... ")))
    return LineKind::result;
  if (starts_with_any(line, "✔", "✓", "√", "✖", "✕", "✗", "✘", "×", "﹣", "⚠", "❯")) return LineKind::ticked;
  const bool names_test = starts_with_any(line, "[ RUN      ]", "[gw", "=== RUN", "=== PAUSE", "=== CONT",
                                          "=== NAME", "# Subtest:", "▶", "●", "○", "↓") ||
                          (line.size() > 3 && line.starts_with("ok ") && is_digit(line[3])) ||
                          numbered(line, "not ok ") || numbered(line, "Start ") ||
                          (line.starts_with("FAILED ") && contains(line, "::"));
  return names_test ? LineKind::name : LineKind::other;
}

}  // namespace

[[gnu::flatten]] const Line& Lines::around(std::size_t at) {
  if (at < line_.end) return line_;
  line_.start = block_.line_start(at, line_.end == 0 ? 0 : std::min(line_.end + 1, at));
  line_.indented = block_.skip(line_.start, is_blank);
  line_.end = block_.find(at, [](Lanes a) { return a == '\n'; });
  line_.kind = kind_by_start(block_.slice(line_.indented, line_.end));
  // pytest's `file.py::name` is the first word of its line.
  const auto colon =
      block_.find(line_.indented, [](Lanes a) { return (a == ':') | (a == ' ') | (a == '\n'); });
  if (line_.kind == LineKind::other && block_.has(colon - 3, ".py::")) line_.kind = LineKind::name;
  return line_;
}

}  // namespace holdfast::normalise
