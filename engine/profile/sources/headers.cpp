#include "engine/profile/sources/headers.hpp"

#include "engine/base/text.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::checks::bench::profile {
namespace {

using Opens = Header::Opens;

/// Blanks what is inside brackets, and all before a bracket that is still open.
std::string flattened(std::string_view text) {
  std::string flat(text);
  std::vector<std::size_t> open;
  for (std::size_t at = 0; at < flat.size(); ++at) {
    if (flat[at] < ' ' && flat[at] != '\n') flat[at] = ' ';
    if (contains("([{", {&flat[at], 1})) open.push_back(at);
    if (!contains(")]}", {&flat[at], 1}) || open.empty()) continue;
    const auto inside = at - open.back() - 1;
    flat.replace(open.back() + 1, inside, inside, ' ');
    open.pop_back();
  }
  if (!open.empty()) flat.replace(0, open.back() + 1, open.back() + 1, ' ');
  return flat;
}

std::size_t offset_in(std::string_view text, std::string_view part) {
  return static_cast<std::size_t>(part.data() - text.data());
}

std::string without_template_arguments(std::string_view text) {
  static const Regex innermost("<[^<>]*>");
  std::string rest(text);
  while (innermost.found_in(rest)) rest = innermost.replace_all(rest, "");
  return rest;
}

std::vector<std::string> names_in(std::string_view qualified) {
  static const Regex word(R"(~?\w+)");
  const std::string plain = without_template_arguments(qualified);
  std::vector<std::string> names;
  for (const auto& match : word.find_all(plain)) names.emplace_back(match[0]);
  return names;
}

Header c_header(std::string_view flat) {
  static const Regex call(
      R"(((?:\w+(?:<[^()]*>)?\s*::\s*)*)(operator\s*(?:\(\s*\)|\[\s*\]|[^\s\w(]+|\s\w+)|~?\w+)\s*\(\s*\))");
  static const Regex no_name(
      "^(?:__attribute__|__declspec|alignas|decltype|explicit|noexcept|requires|throw|void)$");
  static const Regex macro("^[A-Z_][A-Z0-9_]+$");
  static const Regex initialisers(R"((?s)\)\s*(?:noexcept\s*)?:[^:].*)"), in_initialiser(R"([\w>]\s*$)");
  static const Regex scope(
      R"(\b(?:namespace|class|struct|union)\b(?:[^:=;]|::)*?([\w:]*\w)?\s*(?:final\s*)?(?::[^:][^;]*)?$)");
  const auto members = initialisers.find(flat);
  const auto declaration = members.empty() ? flat : flat.substr(0, offset_in(flat, members[0]) + 1);
  // A macro may stand before or after the name, and is taken for it only if there is no other.
  Regex::Match chosen;
  for (const auto& match : call.find_all(declaration)) {
    if (!no_name.found_in(match[2]) && (chosen.empty() || macro.found_in(chosen[2]))) chosen = match;
  }
  const std::string plain = without_template_arguments(flat);
  if (const auto match = scope.find(plain); !match.empty() && (chosen.empty() || macro.found_in(chosen[2])))
    return {Opens::scope, names_in(match[1])};
  if (chosen.empty() || contains(without_template_arguments(flat.substr(0, offset_in(flat, chosen[0]))), "="))
    return {};
  if (!members.empty() && in_initialiser.found_in(flat)) return {Opens::part_of_header};
  static const Regex around_signs(R"(\s+(\W))");
  Header header{Opens::function, names_in(chosen[1]), offset_in(flat, chosen[0])};
  header.names.push_back(around_signs.replace_all(chosen[2], "\\1"));
  return header;
}

Header rust_header(std::string_view flat) {
  static const Regex function(R"(\bfn\s+(\w+))");
  static const Regex scope(R"(\b(?:mod|trait|impl)\s+(?:[\w:]+\s+for\s+)?&?(?:mut\s+)?(?:\w+::)*(\w+))");
  if (const auto match = function.find(flat); !match.empty())
    return {Opens::function, {std::string(match[1])}, offset_in(flat, match[0])};
  const std::string plain = without_template_arguments(flat);
  const auto match = scope.find(plain);
  return match.empty() ? Header{} : Header{Opens::scope, {std::string(match[1])}};
}

Header go_header(std::string_view text) {
  static const Regex function(R"((?m)^func\s*(?:\(\s*(?:\w+\s+)?\*?(\w+)[^)]*\)\s*)?(\w+))");
  static const Regex type(R"(\b(?:interface|struct)\s*$)"), other(R"(\n(?:var|type|const)\b)");
  const auto matches = function.find_all(text);
  if (matches.empty()) return {};
  const auto& match = matches.back();
  // The function had no body, and this is a later declaration.
  if (other.found_in(text.substr(offset_in(text, match[0])))) return {};
  if (type.found_in(text)) return {Opens::part_of_header};
  Header header{Opens::function, names_in(match[1]), offset_in(text, match[0])};
  header.names.emplace_back(match[2]);
  return header;
}

Header javascript_header(std::string_view flat) {
  static const Regex declared(
      R"((?:\bfunction\b[\s*]*)?([\w$#]+)\s*(?:<[^()\n]*>)?\s*\(\s*\)\s*(?::[^=;\n]*)?\s*$)");
  static const Regex assigned(
      R"(([\w$#]+)\s*(?::[^=\n]*=|[:=])\s*(?:async\s*)?)"
      R"((?:function[\s*]*\(\s*\)[^=;\n]*|(?:(?:<[^()\n]*>)?\(\s*\)[^=;\n]*|[\w$]+\s*)=>)\s*$)");
  static const Regex keyword("^(?:async|await|catch|for|function|if|switch|while|with)$");
  static const Regex type(R"(\)\s*:(?:[^=;\n]*[<|&])?\s*$)"), scope(R"(\bclass\s+([\w$]+)[^;=]*$)");
  if (type.found_in(flat)) return {Opens::part_of_header};
  if (const auto match = scope.find(flat); !match.empty()) return {Opens::scope, {std::string(match[1])}};
  for (const Regex* pattern : {&assigned, &declared}) {
    if (const auto match = pattern->find(flat); !match.empty() && !keyword.found_in(match[1]))
      return {Opens::function, {std::string(match[1])}, offset_in(flat, match[0])};
  }
  return {};
}

}  // namespace

Header read_header(Language language, std::string_view text, bool in_function) {
  if (language == Language::javascript) return javascript_header(flattened(text));
  if (language == Language::rust) return rust_header(flattened(text));
  if (in_function) return {};
  return language == Language::go ? go_header(text) : c_header(flattened(text));
}

}  // namespace holdfast::checks::bench::profile
