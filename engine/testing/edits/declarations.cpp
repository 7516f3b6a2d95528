// The tests that a source file declares.
#include <algorithm>
#include <utility>

#include "engine/base/text.hpp"
#include "engine/testing/edits/edits.hpp"

namespace holdfast::checks::flake {
namespace {

using Lines = std::vector<std::string_view>;

std::size_t indent_of(std::string_view line) { return line.find_first_not_of(" \t"); }

int nesting_of(std::string_view skeleton) {
  int depth = 0;
  for (const char letter : skeleton)
    depth += contains("([{", {&letter, 1}) ? 1 : contains(")]}", {&letter, 1}) ? -1 : 0;
  return depth;
}

/// Nothing, or only a directive or the inside of a string.
bool is_empty(std::string_view skeleton) {
  return skeleton.find_first_not_of(" \t\r\1\2\3") == std::string_view::npos;
}

std::size_t first_decorator(const Lines& lines, std::size_t start) {
  const std::size_t indent = indent_of(lines[start]);
  for (std::size_t above = start; above-- > 0;) {
    const auto text = trim(lines[above]);
    const bool decorates =
        indent_of(lines[above]) == indent && (text.starts_with('@') || text.starts_with("#["));
    if (decorates) start = above;
    if (text.empty() ||
        (!decorates && indent_of(lines[above]) <= indent && !contains(")]", text.substr(0, 1))))
      break;
  }
  return start;
}

/// One past the last line of the block whose name is on line `named`. It cannot reach `limit`.
std::size_t end_of_block(const Lines& lines, const Lines& code, std::size_t start, std::size_t named,
                         std::size_t limit) {
  const std::size_t indent = indent_of(lines[start]);
  std::size_t end = named + 1;
  int depth = 0;
  for (std::size_t at = start; at < limit; ++at) {
    const bool is_inside = depth > 0 || trim(lines[at]).empty() || indent_of(lines[at]) > indent ||
                           trim(lines[at]).starts_with('{');
    if (at > named && !is_inside) break;
    depth += nesting_of(lines[at]);
    if (!trim(code[at]).empty() && (depth > 0 || !trim(code[at]).starts_with('#') || !is_empty(lines[at])))
      end = std::max(end, at + 1);
  }
  return end;
}

/// What a formatter would not change.
std::string code_of(const Lines& lines, std::size_t first, std::size_t end) {
  static const Regex layout(R"re("((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'|[\s'",;])re");
  std::string code;
  for (std::size_t at = first; at < end; ++at) code += layout.replace_all(lines[at], "\\1\\2");
  return code;
}

std::string unescaped(std::string_view literal) {
  static const Regex escape(R"(\\(.))");
  return escape.replace_all(literal, "\\1");
}

/// For each line, the nearest one above that is indented less, or itself if there is none.
std::vector<std::size_t> parents_of(const Lines& lines) {
  std::vector<std::size_t> parents(lines.size()), open;
  for (std::size_t at = 0; at < lines.size(); ++at) {
    const bool opens_nothing = is_empty(lines[at]) || trim(lines[at]) == "{";
    while (!opens_nothing && !open.empty() && indent_of(lines[open.back()]) >= indent_of(lines[at]))
      open.pop_back();
    parents[at] = open.empty() ? at : open.back();
    if (!opens_nothing) open.push_back(at);
  }
  return parents;
}

std::string scope_named_by(std::string_view line) {
  static const Regex scope(R"re('((?:[^'\\]|\\.)+)'|"((?:[^"\\]|\\.)+)"|\b(?:class|mod|describe)\s+(\w+))re");
  const auto match = scope.find(line);
  return match.empty() ? "" : unescaped(std::string(match[1]).append(match[2]).append(match[3]));
}

}  // namespace

std::vector<Declaration> declarations_in(std::string_view source, const Regex& start, Language language) {
  const Blanked blanked = blank_out(language, without_byte_order_mark(source));
  const auto matches = start.find_all(blanked.code);
  if (matches.empty()) return {};
  const Lines code = split_lines(blanked.code), lines = split_lines(blanked.skeleton);
  const auto parents = parents_of(lines);
  const auto line_of = [&](const char* letter) {
    const auto after =
        std::ranges::upper_bound(code, letter, {}, [](std::string_view line) { return line.data(); });
    return static_cast<std::size_t>(after - code.begin()) - 1;
  };
  std::vector<Declaration> found;
  for (auto match = matches.begin(); match != matches.end(); ++match) {
    const auto whole = match->front();
    const std::size_t line = line_of(whole.data());
    // Brackets that were miscounted must not take in the next test.
    const auto next = std::find_if(match + 1, matches.end(), [&](const auto& later) {
      return indent_of(lines[line_of(later[0].data())]) <= indent_of(lines[line]);
    });
    const std::size_t limit =
        next == matches.end() ? lines.size() : first_decorator(lines, line_of(next->front().data()));
    const std::size_t first = first_decorator(lines, line),
                      end = end_of_block(lines, code, line, line_of(&whole.back()), limit);
    Declaration& declaration = found.emplace_back(Declaration{.first_line = static_cast<int>(first) + 1,
                                                              .last_line = static_cast<int>(end),
                                                              .code = code_of(code, first, end)});
    for (std::size_t inner = line; parents[inner] != inner; inner = parents[inner]) {
      const std::size_t outer = parents[inner];
      declaration.scopes.push_back(scope_named_by(code[outer]));
      // A test that comes back with its group has not been seen to pass either.
      static const Regex switched_off(R"([.@](?:skip\w*|Disabled|Ignore)\b|\bx(?:describe|context)\b)");
      if (switched_off.found_in(code_of(lines, first_decorator(lines, outer), outer + 1)))
        declaration.code += "skip";
    }
    for (auto group = match->begin() + 1; group != match->end(); ++group) {
      if (group->data() == nullptr) continue;
      declaration.suite = std::exchange(declaration.name, unescaped(*group));
      declaration.scopes.push_back(declaration.suite);
    }
    std::erase(declaration.scopes, "");
  }
  return found;
}

}  // namespace holdfast::checks::flake
