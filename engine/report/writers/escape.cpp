#include "engine/report/writers/escape.hpp"

#include <array>

#include <fmt/format.h>

#include "engine/base/text.hpp"

namespace holdfast::writers {

std::string single_line(std::string_view text, std::size_t bytes) {
  const std::string line = shorten(printable(trim(text)), bytes);
  return replace_all(replace_all(line, "\n", " "), "\t", " ");
}

std::string escape_markup(std::string_view text) {
  constexpr std::array entities{std::pair("&", "&amp;"), std::pair("<", "&lt;"), std::pair(">", "&gt;"),
                                std::pair("\"", "&quot;")};
  std::string result = printable(text);
  for (const auto& [sign, entity] : entities) result = replace_all(result, sign, entity);
  return result;
}

std::string percent_encode(std::string_view text, bool (*keep)(char)) {
  std::string result;
  for (const char c : text)
    result += keep(c) ? std::string(1, c) : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  return result;
}

}  // namespace holdfast::writers
