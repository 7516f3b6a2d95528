#include "engine/gate/init/cmake_script.hpp"

#include <algorithm>
#include <span>
#include <tuple>

#include "engine/base/text.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::gate::init::cmake {
namespace {

using ConfigValues = std::span<const std::string>;

/// A list that doubles in a loop must not fill the memory.
constexpr std::size_t longest_value = std::size_t{1} << 18;

std::string filled_in(std::string text, const Variables& variables) {
  // From the right, so that the inner of two nested references comes first.
  for (auto start = text.rfind("${"); start != std::string::npos && text.size() < longest_value;
       start = start == 0 ? std::string::npos : text.rfind("${", start - 1)) {
    const auto end = text.find('}', start);
    if (end == std::string::npos) continue;
    const auto value = variables.find(text.substr(start + 2, end - start - 2));
    text.replace(start, end - start + 1, value == variables.end() ? unknown : value->second);
  }
  return text.size() < longest_value ? text : std::string(unknown);
}

/// The parts between the `keyword`s that are outside parentheses.
std::vector<ConfigValues> split_at(ConfigValues values, std::string_view keyword) {
  std::vector<ConfigValues> parts;
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    depth += values[i] == "(" ? 1 : values[i] == ")" ? -1 : 0;
    if (depth != 0 || values[i] != keyword) continue;
    parts.push_back(values.subspan(start, i - start));
    start = i + 1;
  }
  parts.push_back(values.subspan(start));
  return parts;
}

Guard guard_of_name(const std::string& name, bool wanted, const Switches& options) {
  static const Regex never(
      "^(WIN32|MSVC|MINGW|CYGWIN|APPLE|IOS|ANDROID|EMSCRIPTEN|CMAKE_CROSSCOMPILING|0|OFF|FALSE)$");
  static const Regex always("^(UNIX|1|ON|TRUE)$");
  static const Regex detected("(^|_)HAVE_|_FOUND$");
  static const Regex harness("(?i)benchmark|catch");
  static const Regex undeclared_option("(?i)bench");
  if (const auto option = options.find(name); option != options.end())
    return option->second == wanted ? Guard{} : Guard{.switches = {{name, wanted}}};
  if (never.found_in(name) || always.found_in(name)) return {.possible = always.found_in(name) == wanted};
  if (detected.found_in(name)) return {.needs_library = wanted && !harness.found_in(name)};
  return wanted && undeclared_option.found_in(name) ? Guard{.switches = {{name, true}}} : Guard{};
}

/// Of several options that would do, the one that is named for benchmarks builds the least.
auto effort(const Guard& guard) {
  const auto others = std::ranges::count_if(
      guard.switches, [](const auto& option) { return !contains(lower(option.first), "bench"); });
  return std::tuple(!guard.possible, guard.needs_library, others, guard.switches.size());
}

Guard guard_of_terms(ConfigValues values, bool wanted, const Switches& options) {
  for (const std::string_view keyword : {"OR", "AND"}) {
    std::vector<Guard> guards;
    if (const auto parts = split_at(values, keyword); parts.size() > 1) {
      for (const auto part : parts) guards.push_back(guard_of_terms(part, wanted, options));
    }
    if (guards.empty()) continue;
    if ((keyword == "OR") == wanted) {
      return *std::min_element(guards.begin(), guards.end(),
                               [](const Guard& a, const Guard& b) { return effort(a) < effort(b); });
    }
    Guard all;
    for (const auto& guard : guards) all.add(guard);
    return all;
  }
  if (values.size() == 1) return guard_of_name(values[0], wanted, options);
  if (values.size() > 1 && values[0] == "NOT") return guard_of_terms(values.subspan(1), !wanted, options);
  if (values.size() > 2 && values[0] == "(")
    return guard_of_terms(values.subspan(1, values.size() - 2), wanted, options);
  return {};
}

}  // namespace

std::vector<Command> parse(std::string_view script) {
  static const Regex token(
      R"re((?s)#\[=*\[.*?\]=*\]|#[^\n]*|"((?:\\.|[^"\\])*)"|\[=*\[(.*?)\]=*\]|[()]|(?:\\.|[^\s()#"\\])+)re");
  std::vector<Command> commands;
  std::string_view name;
  int depth = 0;
  for (const auto& match : token.find_all(script)) {
    const std::string_view text = match[0];
    if (text.starts_with('#')) continue;
    if (depth == 0) {
      if (text == "(") commands.push_back({.name = lower(name)});
      depth = text == "(" ? 1 : 0;
      name = text;
      continue;
    }
    depth += text == "(" ? 1 : text == ")" ? -1 : 0;
    const bool quoted = match[1].data() != nullptr || match[2].data() != nullptr;
    if (depth > 0)
      commands.back().words.push_back(
          {quoted ? std::string(match[1]).append(match[2]) : std::string(text), quoted});
  }
  return commands;
}

Arguments expand(const std::vector<Word>& words, const Variables& variables) {
  Arguments arguments;
  for (const auto& word : words) {
    const std::string text = filled_in(word.text, variables);
    if (word.quoted) {
      arguments.push_back(text);
      continue;
    }
    for (const auto item : split(text, ';')) {
      if (!item.empty()) arguments.emplace_back(item);
    }
  }
  return arguments;
}

bool is_on(std::string_view value) {
  static const Regex on("(?i)^(1|on|yes|true|y)$");
  return on.found_in(value);
}

void Guard::add(const Guard& inner) {
  for (const auto& [name, value] : inner.switches) {
    if (switches.try_emplace(name, value).first->second != value) possible = false;
  }
  possible = possible && inner.possible;
  needs_library = needs_library || inner.needs_library;
}

Guard guard_for(const Arguments& condition, bool wanted, const Switches& options) {
  constexpr std::size_t longest_condition = 200;
  return condition.size() > longest_condition ? Guard{} : guard_of_terms(condition, wanted, options);
}

}  // namespace holdfast::gate::init::cmake
