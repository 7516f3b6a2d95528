#include "engine/base/text.hpp"
#include "engine/profile/recording.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::checks::bench::profile {

std::string symbol_name(std::string_view symbol) {
  // Rust writes a trait's method as <Type as Trait>::method.
  static const Regex trait_method(R"(^<&?(?:mut )?([\w:]+).*>::(\w+)(::.*)?$)");
  static const Regex operator_name(
      R"(^operator(?:\(\)|\[\]|<=>|<<=?|>>=?|->\*?|[-+*/%^&|~!=<>,]=?|&&|\|\||\+\+|--| [\w ]+(?:\[\])?)[(< \[])");
  static const Regex trailer(R"((?:::\{+closure[^}]*\}+|::h[0-9a-f]{16}|\.\w+|@.*|'\d+)+$)");
  const std::string text =
      replace_all(trait_method.replace_all(symbol, "\\1::\\2"), "(anonymous namespace)::", "") + " ";
  std::string name;
  int depth = 0;
  for (std::size_t at = 0; at + 1 < text.size(); ++at) {
    const char c = text[at];
    const bool starts_word = depth == 0 && c == 'o' && (name.empty() || name.back() == ':');
    if (const auto match =
            starts_word ? operator_name.find(std::string_view(text).substr(at)) : Regex::Match{};
        !match.empty())
      return name.append(match[0].substr(0, match[0].size() - 1));
    if (c == '(' && depth == 0 && name != "decltype" && !name.empty()) break;
    if (contains("<[(", {&c, 1})) ++depth;
    // What stands before a blank is the type that it returns.
    if (depth == 0 && c == ' ' && text[at + 1] != '(' && text[at + 1] != '[') name.clear();
    if (depth == 0 && c != ' ') name += c;
    if (contains(">])", {&c, 1}) && depth > 0) --depth;
  }
  // The C library has a version of these for each kind of CPU.
  static const Regex tuned(R"(^__((?:mem|str)[a-z]+)_\w+$)");
  return name.starts_with("0x") ? "" : tuned.replace_all(trailer.replace_all(name, ""), "\\1");
}

}  // namespace holdfast::checks::bench::profile
