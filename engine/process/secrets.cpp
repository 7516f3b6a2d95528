#include "engine/process/secrets.hpp"

#include <algorithm>

#include "engine/base/json.hpp"
#include "engine/base/text.hpp"
#include "engine/digest/envelope.hpp"
#include "engine/report/writers/escape.hpp"
#include "engine/store/files.hpp"

namespace holdfast::process {
namespace {

/// A shorter value, such as `postgres` or `false`, is more likely a word than a secret.
constexpr std::size_t shortest_unnamed = 12;
/// A line such as the lone brace of a JSON key tells nothing, and masking it would wreck the output.
constexpr std::size_t shortest_named_line = 4;

bool has_secret_name(const std::string& name) {
  std::string words = "_" + lower(name) + "_";
  std::ranges::replace_if(
      words, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  return contains(words, "_token_") || contains(words, "_secret_") || contains(words, "_password_") ||
         contains(words, "_api_key_");
}

bool is_unreserved(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '-' || c == '.' || c == '_' || c == '~';
}

std::vector<std::string> escapings_of(const std::string& text) {
  const std::string url = writers::percent_encode(text, is_unreserved), json = dump_json(text, -1);
  const std::string xml = replace_all(replace_all(replace_all(text, "&", "&amp;"), "<", "&lt;"), ">", "&gt;");
  return {text,
          url,
          replace_all(url, "%2F", "/"),
          replace_all(url, "%20", "+"),
          json.substr(1, json.size() - 2),
          xml,
          replace_all(replace_all(xml, "\"", "&quot;"), "'", "&apos;"),
          replace_all(text, "'", "'\\''")};
}

/// In a Basic header the value follows a name of any length, so it starts at any byte of a group of three.
/// The characters that it shares with its neighbours are left out.
std::vector<std::string> base64_of(const std::string& text) {
  constexpr std::size_t shortest = 8;
  std::vector<std::string> forms;
  for (std::size_t shift = 0; shift < 3 && text.size() >= shortest; ++shift) {
    const std::size_t begin = (8 * shift + 5) / 6, end = 8 * (shift + text.size()) / 6;
    forms.push_back(digest::to_base64(std::string(shift, ' ') + text).substr(begin, end - begin));
  }
  return forms;
}

}  // namespace

std::vector<std::string> value_and_lines(std::string_view value, std::size_t shortest_line) {
  std::vector<std::string> texts;
  const auto lines = split_lines(trim(value));
  if (!lines.empty()) texts.emplace_back(trim(value));
  for (const auto line : lines) {
    if (lines.size() > 1 && trim(line).size() >= shortest_line) texts.emplace_back(trim(line));
  }
  return texts;
}

std::vector<Secrets::Form> forms_of(const std::string& variable, std::string_view value,
                                    std::size_t shortest_line) {
  // The start of a path or an address is that of many others.
  const bool is_place = value.starts_with('/') || contains(value, "://") || contains(trim(value), "\n");
  const std::size_t least_elided = is_place ? 2 * shortest_unnamed : shortest_unnamed / 2;
  const std::size_t least_cut = is_place ? std::string::npos : shortest_unnamed;
  std::vector<Secrets::Form> forms;
  for (const auto& text : value_and_lines(value, shortest_line)) {
    for (const auto& all : {escapings_of(text), base64_of(text)}) {
      for (const auto& form : all) forms.push_back({form, variable, least_elided, least_cut});
    }
  }
  return forms;
}

void learn_secrets(const std::map<std::string, std::string>& variables,
                   const std::vector<std::string>& named) {
  for (const auto& [name, value] : variables) {
    if (std::ranges::count(named, name) > 0) {
      add_known_secrets(forms_of(name, value, shortest_named_line));
    } else if (trim(value).size() >= shortest_unnamed && has_secret_name(name)) {
      add_known_secrets(forms_of(name, value, shortest_unnamed));
    }
  }
}

std::string secret_in_file(const std::filesystem::path& path) {
  const auto secrets = known_secrets();
  std::string variable, window;
  if (secrets->empty()) return "";
  store::read_pieces(path, [&](std::string_view piece) {
    if (!variable.empty()) return;
    variable = secrets->variable_in(window += piece);
    window.erase(0, secrets->settled_length(window));
  });
  return variable;
}

}  // namespace holdfast::process
