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

constexpr const char* too_deep = "JSON is nested more than 200 levels deep";

Failure syntax_failure(const Json::exception& error) {
  const std::string_view message = error.what();
  return Failure{std::string(message.substr(message.find("] ") + 2, 300))};
}

}  // namespace

Result<Json> parse_json(std::string_view text) {
  if (nests_too_deep(text)) return Failure{too_deep};
  try {
    return Json::parse(text);
  } catch (const Json::exception& error) {
    return syntax_failure(error);
  }
}

Result<Json> parse_json(std::istream& text, const Json::parser_callback_t& visit) {
  struct TooDeep {};
  try {
    return Json::parse(text, [&](int depth, Json::parse_event_t event, Json& value) {
      const bool opens =
          event == Json::parse_event_t::object_start || event == Json::parse_event_t::array_start;
      if (opens && depth >= nesting_limit) throw TooDeep{};
      return visit(depth, event, value);
    });
  } catch (const TooDeep&) {
    return Failure{too_deep};
  } catch (const Json::exception& error) {
    return syntax_failure(error);
  }
}

std::string dump_json(const Json& json, int indent) {
  std::string text = escape_reversals(json.dump(indent, ' ', false, Json::error_handler_t::replace));
  if (indent >= 0) text += '\n';
  return text;
}

}  // namespace holdfast
