#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace holdfast::writers {

/// Printable, on one line, and at most `bytes` long.
std::string single_line(std::string_view text, std::size_t bytes);
/// Printable text for an XML or HTML element, or an attribute in double quotes.
std::string escape_markup(std::string_view text);
/// Each byte that `keep` refuses becomes %XX.
std::string percent_encode(std::string_view text, bool (*keep)(char));

}  // namespace holdfast::writers
