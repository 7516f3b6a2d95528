#include "engine/base/json.hpp"

#include "engine/base/text.hpp"

namespace holdfast {
namespace {

constexpr int nesting_limit = 200;

/// Copying, printing and walking a value all recurse, so depth is refused before any of them can overflow.
bool nests_too_deep(std::string_view text) {
  int depth = 0;
  bool in_string = false;
  for (std::size_t at = 0; at < text.size() && depth <= nesting_limit; ++at) {
    const char c = text[at];
    if (c == '"') in_string = !in_string;
    if (in_string) {
      if (c == '\\') ++at;
    } else if (c == '[' || c == '{') {
      ++depth;
    } else if (c == ']' || c == '}') {
      --depth;
    }
  }
  return depth > nesting_limit;
}

}  // namespace

Result<Json> parse_json(std::string_view text) {
  if (nests_too_deep(text)) return Failure{"JSON is nested more than 200 levels deep"};
  try {
    return Json::parse(text);
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    return Failure{std::string(message.substr(message.find("] ") + 2, 300))};
  }
}

std::string dump_json(const Json& json, int indent) {
  std::string text = escape_reversals(json.dump(indent, ' ', false, Json::error_handler_t::replace));
  if (indent >= 0) text += '\n';
  return text;
}

std::string text_at(const Json& json, const std::string& pointer) {
  const Json::json_pointer at(pointer);
  return json.contains(at) && json.at(at).is_string() ? json.at(at).get<std::string>() : "";
}

}  // namespace holdfast
