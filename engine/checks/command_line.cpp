#include "engine/checks/command_line.hpp"

#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/process/runner.hpp"
#include "engine/store/files.hpp"
#include "engine/store/programs.hpp"

namespace holdfast::checks {
namespace {

/// Whether the shell would do more with this piece of a word than copy it. holdfast fills in its own
/// variables with or without a shell.
bool needs_shell(std::string_view piece, std::string_view special) {
  static const Regex own_variable(R"(\$\{?HOLDFAST_(?:TREE|RUN|SEED|REPORT|PORT)\b\}?|\$$)");
  return own_variable.replace_all(piece, "").find_first_of(special) != std::string::npos;
}

}  // namespace

std::optional<std::size_t> script_index(const Words& argv) {
  static const Regex shell(R"((?:^|/)(?:r?ba|da|a|z|m?k|t?c|fi|ya)?sh$)");
  if (argv.size() < 3 || !shell.found_in(argv[0])) return std::nullopt;
  bool takes_script = false;
  for (std::size_t at = 1; at < argv.size(); ++at) {
    const auto& word = argv[at];
    if (!word.starts_with('-') && !word.starts_with('+'))
      return takes_script ? std::optional(at) : std::nullopt;
    if (word.starts_with("--")) continue;
    takes_script |= contains(word, "c");
    if (word.ends_with('o') || word.ends_with('O')) ++at;  // the option's name follows
  }
  return std::nullopt;
}

std::optional<SimpleCommand> sole_program(const Words& argv) {
  const auto script = script_index(argv);
  if (!script) return SimpleCommand{.words = argv};
  static const Regex piece(R"re('([^']*)'|"([^"]*)"|([^ \t'"]+)|[ \t]+|(.))re");
  static const Regex assignment(R"(^([A-Za-z_]\w*)=(.*)$)");
  SimpleCommand command;
  bool in_word = false;
  for (const auto& match : piece.find_all(trim(argv[*script]))) {
    const bool blank = trim(match[0]).empty() && match[3].empty();
    if (!blank && !in_word) command.words.emplace_back();
    in_word = !blank;
    if (blank) continue;
    // A flag such as --filter=BM_.* names no file, so the shell would leave its star alone.
    const bool is_flag = command.words.back().starts_with('-') || match[3].starts_with('-');
    if (!match[4].empty() || needs_shell(match[3], ";|&<>()`\n")) return std::nullopt;
    command.is_literal &=
        !needs_shell(match[2], "$`\\") && !needs_shell(match[3], is_flag ? "$\\" : "$\\#~*?[{");
    command.words.back().append(match[1]).append(match[2]).append(match[3]);
  }
  for (; !command.words.empty(); command.words.erase(command.words.begin())) {
    const auto match = assignment.find(command.words.front());
    if (match.empty()) return command;
    command.env[std::string(match[1])] = match[2];
  }
  return std::nullopt;
}

std::optional<SimpleCommand> simple_command(const Words& argv) {
  if (argv.size() != 3 || argv[0] != "sh" || (argv[1] != "-c" && argv[1] != "-ec"))
    return SimpleCommand{.words = argv};
  auto command = sole_program(argv);
  return command && command->is_literal ? command : std::nullopt;
}

bool has_flag(const Words& words, std::string_view flag) {
  return std::ranges::any_of(words, [&](const std::string& word) {
    for (const auto part : split(word, ' ')) {
      if (part.substr(0, part.find('=')) == flag) return true;
    }
    return false;
  });
}

std::string backslashed(std::string_view text, std::string_view special) {
  std::string result;
  for (const char letter : text) {
    if (special.find(letter) != std::string_view::npos) result += '\\';
    result += letter;
  }
  return result;
}

std::string exact_pattern(const std::set<std::string>& names) {
  Words escaped;
  for (const auto& name : names) escaped.push_back(backslashed(name, R"(\^$.|?*+()[]{})"));
  return "^(" + join(escaped, "|") + ")$";
}

std::string text_in_program(const std::filesystem::path& program, const Regex& pattern) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(program, ignored)) return "";
  std::string found, window;
  std::optional<bool> native;
  try {
    store::read_pieces(program, [&](std::string_view piece) {
      if (!native) native = store::starts_native_code(piece);
      if (!*native || !found.empty()) return;
      window.erase(0, window.size() - std::min<std::size_t>(window.size(), 64));
      window += piece;
      if (const auto match = pattern.find(window); !match.empty()) found = match[0];
    });
  } catch (const Error&) {
    return "";  // a program may be executable without being readable
  }
  return found;
}

}  // namespace holdfast::checks
