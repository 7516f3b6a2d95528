#include "engine/numbers/json_tree.hpp"

#include <algorithm>
#include <limits>
#include <optional>
#include <utility>

#include <fmt/format.h>

#include "engine/base/json.hpp"
#include "engine/base/text.hpp"
#include "engine/numbers/digits.hpp"

namespace holdfast::numbers {
namespace {

constexpr int deepest_nesting = 200;
/// Harnesses store every timing that they took, so a file has many more values than results.
constexpr std::size_t values_per_number = 2;

/// A key, a plain value, or the bracket that opens an array or an object.
struct Token {
  std::string_view text{};
  int line = 0;
  int depth = 0;
};

/// A document's tokens, and for the parser to check, its text with 0 in place of each number.
struct Outline {
  std::string text{};
  std::vector<Token> tokens{};
  int depth = 0;
  bool in_string = false;
};

std::optional<Digits> json_number(std::string_view word) {
  const auto bare = lower(word.substr(word.starts_with('-') ? 1 : 0, 9));
  if (bare == "nan" || bare == "inf" || bare == "infinity")
    return Digits{std::numeric_limits<double>::quiet_NaN()};
  const auto digits = scan_digits(word);
  return digits && digits->length == word.size() ? digits : std::nullopt;
}

void drop_trailing_comma(std::string& text) {
  const auto last = text.find_last_not_of(" \t\n");
  if (last != std::string::npos && text[last] == ',') text.resize(last);
}

/// False if the line cannot be part of the document.
bool extend_outline(Outline& outline, const Line& line) {
  const auto text = trim(line.text);
  for (std::size_t at = 0, end = 1; at < text.size(); at = end++) {
    const char c = text[at];
    if (outline.depth == 0 && !outline.text.empty()) return false;
    bool is_number = false;
    if (c == '"') {
      while (end < text.size() && text[end] != '"') end += text[end] == '\\' ? 2U : 1U;
      outline.in_string = end++ >= text.size();
      if (outline.in_string) return false;
      outline.tokens.push_back({text.substr(at, end - at), line.number, outline.depth});
    } else if (c == '[' || c == '{') {
      outline.tokens.push_back({text.substr(at, 1), line.number, outline.depth});
      if (++outline.depth > deepest_nesting) return false;
    } else if (c == ']' || c == '}') {
      --outline.depth;
      drop_trailing_comma(outline.text);
    } else if (c != ',' && c != ':' && !is_blank(c)) {
      end = std::min(text.find_first_of(",]} \t", at), text.size());
      const auto word = text.substr(at, end - at);
      is_number = json_number(word).has_value();
      if (!is_number && !is_any(word, "true", "false", "null")) return false;
      outline.tokens.push_back({word, line.number, outline.depth});
    }
    outline.text += is_number ? "0 " : text.substr(at, end - at);
    refuse_beyond_limit(outline.tokens.size() / values_per_number, "numbers");
  }
  outline.text += '\n';
  return true;
}

std::string unescaped(const Token& token) { return Json::parse(token.text).get<std::string>(); }

/// The value that starts at `next` in a valid document. Leaves `next` after it.
JsonNode node_at(const std::vector<Token>& tokens, std::size_t& next, std::string_view stream) {
  using Kind = JsonNode::Kind;
  const Token& token = tokens.at(next++);
  if (token.text.starts_with('"')) return {Kind::string, token.line, stream, "", unescaped(token)};
  if (const auto number = json_number(token.text)) {
    const std::string digits = long_digits(token.text, number->value);
    return {Kind::number, token.line, stream, "", digits, number->value, number->step};
  }
  if (!is_any(token.text, "{", "[")) return {Kind::word, token.line, stream, "", std::string(token.text)};
  JsonNode node{token.text == "{" ? Kind::object : Kind::array, token.line, stream};
  while (next < tokens.size() && tokens[next].depth > token.depth) {
    std::string key = node.kind == Kind::object ? unescaped(tokens[next++]) : "";
    node.items.emplace_back(node_at(tokens, next, stream)).key = std::move(key);
  }
  return node;
}

/// Leaves `end` after the document or, if there is none, after the lines that cannot start one either.
std::optional<JsonNode> document_at(const std::vector<Line>& lines, std::size_t begin, std::size_t& end,
                                    Output& output) {
  end = begin + 1;
  const auto& top = lines[begin];
  if (!trim(top.text).starts_with('{') && !trim(top.text).starts_with('[')) return std::nullopt;
  const auto stream_ends = [&](std::size_t at) {
    return at == lines.size() || lines[at].stream != top.stream;
  };
  Outline outline;
  std::size_t at = begin;
  bool fits = true;
  do {
    fits = extend_outline(outline, lines[at++]);
  } while (fits && outline.depth > 0 && !stream_ends(at));
  end = std::max(end, fits ? at : at - 1);
  std::size_t next = 0;
  if (fits && outline.depth == 0 && Json::accept(outline.text))
    return node_at(outline.tokens, next, top.stream);

  // A line that goes on after its object, or has no key, only starts like JSON.
  const bool has_key =
      contains(outline.text, "\":") || (at > begin + 1 && contains(lines[at - 1].text, "\":"));
  if (!has_key || (!fits && outline.depth == 0)) return std::nullopt;
  const bool cut_off = outline.depth > 0 && stream_ends(at) && (fits || outline.in_string);
  (cut_off ? output.cut_off_json : output.invalid_json)
      .push_back(fmt::format("the JSON that starts on {} line {} is {}", top.stream, top.number,
                             cut_off ? "cut off" : "not valid"));
  return std::nullopt;
}

}  // namespace

const JsonNode& JsonNode::operator[](std::string_view name) const {
  static const JsonNode missing;
  if (kind != Kind::object) return missing;
  const auto found = std::ranges::find_if(items, [&](const JsonNode& item) { return item.key == name; });
  return found == items.end() ? missing : *found;
}

Output split_off_json(std::vector<Line> lines) {
  Output output;
  for (std::size_t at = 0, end = 0; at < lines.size(); at = end) {
    if (auto document = document_at(lines, at, end, output)) {
      output.documents.push_back(std::move(*document));
    } else {
      for (; at < end; ++at) output.lines.push_back(std::move(lines[at]));
    }
  }
  return output;
}

}  // namespace holdfast::numbers
