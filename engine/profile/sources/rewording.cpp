#include <algorithm>
#include <cctype>

#include "engine/profile/sources/change.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::checks::bench::profile {
namespace {

using Tokens = std::multiset<std::string>;

Tokens tokens_of(const std::string& line) {
  static const Regex token(R"("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\w+|\S)");
  static const Regex prints(R"((?i)print|puts|\blog|cout|cerr|error|throw|raise|panic)");
  const bool is_message = prints.found_in(line);
  Tokens tokens;
  for (const auto& match : token.find_all(line)) {
    const bool is_text = match[0].size() > 1 && (match[0][0] == '"' || match[0][0] == '\'');
    tokens.emplace(is_message && is_text ? "text" : match[0]);
  }
  return tokens;
}

Tokens all_tokens(const std::vector<std::string>& lines) {
  Tokens tokens;
  for (const auto& line : lines) tokens.merge(tokens_of(line));
  return tokens;
}

/// A name that only this side has, and that it uses more than once, is taken for a local variable's.
Tokens without_local_names(const std::string& line, const Tokens& own, const Tokens& other) {
  Tokens tokens;
  for (const auto& token : tokens_of(line)) {
    const bool is_name = std::isalpha(static_cast<unsigned char>(token[0])) != 0 || token[0] == '_';
    tokens.insert(is_name && own.count(token) > 1 && !other.contains(token) && !calls(line, token) ? "local"
                                                                                                   : token);
  }
  return tokens;
}

}  // namespace

bool is_rewording(const std::vector<std::string>& before, const std::vector<std::string>& after) {
  const Tokens old_tokens = all_tokens(before), new_tokens = all_tokens(after);
  // In Python, indentation can move a line into a loop.
  return std::ranges::equal(before, after, [&](const std::string& old_line, const std::string& new_line) {
    return old_line.find_first_not_of(" \t") == new_line.find_first_not_of(" \t") &&
           without_local_names(old_line, old_tokens, new_tokens) ==
               without_local_names(new_line, new_tokens, old_tokens);
  });
}

}  // namespace holdfast::checks::bench::profile
