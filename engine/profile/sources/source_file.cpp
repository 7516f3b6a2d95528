#include "engine/profile/sources/source_file.hpp"

#include <algorithm>

#include "engine/base/text.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::checks::bench::profile {
namespace {

/// What an opening brace starts, told from the text before it.
enum class Opens {
  block,
  part_of_header,  ///< as a member's initialiser does, or a type that is written out
  scope,
  function
};

struct Header {
  Opens opens = Opens::block;
  std::vector<std::string> names{};  ///< qualified as they are written
  std::size_t start = 0;             ///< where the declaration starts in the text
};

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

/// `text` is the part of a skeleton from the end of the last statement.
Header read_header(Language language, std::string_view text, bool in_function) {
  if (language == Language::javascript) return javascript_header(flattened(text));
  if (language == Language::rust) return rust_header(flattened(text));
  if (in_function) return {};
  return language == Language::go ? go_header(text) : c_header(flattened(text));
}

int line_ends_in(std::string_view text) { return static_cast<int>(std::ranges::count(text, '\n')); }

class BraceReader {
 public:
  BraceReader(Language language, std::string_view skeleton) : language_(language), text_(skeleton) {}

  std::vector<Definition> read() && {
    for (std::size_t at = 0; at < text_.size(); ++at) {
      const char c = text_[at];
      Block& block = open_.back();
      if (c == '\n') ++line_;
      if (c == '(' || c == '[') ++block.brackets;
      if ((c == ')' || c == ']') && block.brackets > 0) --block.brackets;
      if (c == ';' && block.brackets == 0) block.statement = at + 1;
      if (c == '{') open(at);
      if (c == '}') close(at);
      if (c == if_mark) conditions_.push_back(open_.size());
      if (c == else_mark && !conditions_.empty()) return_to(conditions_.back(), at);
      if (c == endif_mark && !conditions_.empty()) conditions_.pop_back();
    }
    return std::move(definitions_);
  }

 private:
  struct Block {
    Header header{};
    bool in_function = false;
    std::size_t statement = 0;  ///< where the current one starts
    int brackets = 0;
    int first_line = 0;
  };

  void open(std::size_t at) {
    constexpr std::size_t longest_header = 2000;
    const Block& outer = open_.back();
    const auto start = std::max(outer.statement, at - std::min(at, longest_header));
    const auto text = text_.substr(start, at - start);
    Header header = outer.brackets > 0 && language_ != Language::javascript
                        ? Header{}
                        : read_header(language_, text, outer.in_function);
    const bool in_function = outer.in_function || header.opens == Opens::function;
    const int first_line = line_ - line_ends_in(text.substr(header.start));
    open_.push_back({std::move(header), in_function, at + 1, 0, first_line});
  }

  void close(std::size_t at) {
    if (open_.size() == 1) return;
    const Block closed = std::move(open_.back());
    open_.pop_back();
    if (closed.header.opens != Opens::part_of_header && open_.back().brackets == 0)
      open_.back().statement = at + 1;
    if (closed.header.opens != Opens::function) return;
    std::vector<std::string> names;
    for (const auto& block : open_) {
      if (block.header.opens == Opens::scope)
        names.insert(names.end(), block.header.names.begin(), block.header.names.end());
    }
    names.insert(names.end(), closed.header.names.begin(), closed.header.names.end() - 1);
    definitions_.push_back({std::move(names), closed.header.names.back(), closed.first_line, line_});
  }

  /// The branches of an #if may each open, or each close, the same block.
  void return_to(std::size_t depth, std::size_t at) {
    while (open_.size() > depth) close(at);
    open_.resize(depth, {.in_function = open_.back().in_function, .statement = at});
  }

  Language language_;
  std::string_view text_;
  int line_ = 1;
  std::vector<Block> open_{1};
  std::vector<std::size_t> conditions_;
  std::vector<Definition> definitions_;
};

/// Those with an expression for a body, which no brace shows. One lasts until the indentation is back.
void add_arrow_functions(std::string_view skeleton, std::vector<Definition>& definitions) {
  static const Regex arrow(
      R"((?m)^(?:export )?(?:const|let|var) ([\w$]+)[^=\n]*= *(?:async *)?(?:\([^\n]*?\)[^=\n]*|[\w$]+ *)=>\s*[^\s{].*(?:\n[ \t].*)*)");
  int line = 1;
  const char* counted = skeleton.data();
  for (const auto& match : arrow.find_all(skeleton)) {
    line += line_ends_in({std::exchange(counted, match[0].data()), match[0].data()});
    definitions.push_back({{}, std::string(match[1]), line, line + line_ends_in(match[0])});
  }
}

std::vector<Definition> python_definitions(std::string_view skeleton) {
  static const Regex opening(R"(^\s*(?:async\s+)?(def|class)\s+([^\s(:\[]+))");
  struct Suite {
    std::size_t indent;
    bool is_class;
    Definition definition;
  };
  std::vector<Suite> open;
  std::vector<Definition> definitions;
  int number = 0, last_code = 0, first_decorator = 0, brackets = 0;
  const auto close_to = [&](std::size_t indent) {
    for (; !open.empty() && open.back().indent >= indent; open.pop_back()) {
      open.back().definition.last_line = last_code;
      if (!open.back().is_class) definitions.push_back(std::move(open.back().definition));
    }
  };
  for (const auto line : split_lines(skeleton)) {
    ++number;
    const auto indent = line.find_first_not_of(" \t");
    if (indent == std::string_view::npos) continue;
    if (brackets <= 0) {
      close_to(indent);
      if (first_decorator == 0) first_decorator = number;
      if (const auto match = opening.find(line); !match.empty()) {
        Definition definition{.name = std::string(match[2]), .first_line = first_decorator};
        for (const auto& outer : open) definition.scope.push_back(outer.definition.name);
        open.push_back({indent, match[1] == "class", std::move(definition)});
      }
      if (line[indent] != '@') first_decorator = 0;
    }
    for (const char c : line) brackets += contains("([{", {&c, 1}) ? 1 : contains(")]}", {&c, 1}) ? -1 : 0;
    last_code = number;
  }
  close_to(0);
  return definitions;
}

}  // namespace

const Definition* SourceFile::definition_at(int line) const {
  const Definition* innermost = nullptr;
  for (const auto& each : definitions) {
    const bool holds_it = each.first_line <= line && line <= each.last_line;
    if (holds_it && (innermost == nullptr || each.first_line > innermost->first_line)) innermost = &each;
  }
  return innermost;
}

std::string SourceFile::qualified_name(const Definition& definition) const {
  auto names = definition.scope;
  names.push_back(definition.name);
  return join(names, language <= Language::rust ? "::" : ".");
}

SourceFile read_source(Language language, std::string_view text) {
  const Blanked blanked = blank_out(language, without_byte_order_mark(text));
  SourceFile file{.language = language};
  for (const auto line : split_lines(blanked.code)) {
    const bool keeps_indent = language == Language::python && !trim(line).empty();
    file.lines.emplace_back(keeps_indent ? line.substr(0, line.find_last_not_of(" \t") + 1) : trim(line));
  }
  file.definitions = language == Language::python ? python_definitions(blanked.skeleton)
                                                  : BraceReader(language, blanked.skeleton).read();
  if (language == Language::javascript) add_arrow_functions(blanked.skeleton, file.definitions);
  return file;
}

}  // namespace holdfast::checks::bench::profile
