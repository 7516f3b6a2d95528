#pragma once
// Heavy, and not installed: include it from .cpp files and private headers only.

#include <string>
#include <string_view>

#include <nlohmann/json.hpp>

#include <holdfast/base/result.hpp>

namespace holdfast {

using Json = nlohmann::ordered_json;

/// Fails on bad syntax and on nesting deeper than 200 levels. Skips a byte order mark.
Result<Json> parse_json(std::string_view text);
/// Invalid UTF-8 becomes U+FFFD. With an indent of -1 it is one line with no line end; else it ends in one.
std::string dump_json(const Json& json, int indent = 2);
/// The string at a JSON pointer; empty if there is none.
std::string text_at(const Json& json, const std::string& pointer);

}  // namespace holdfast
