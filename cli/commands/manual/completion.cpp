#include <set>

#include <fmt/format.h>

#include "cli/commands/record/records.hpp"
#include "cli/session.hpp"
#include "engine/base/text.hpp"
#include "engine/process/console.hpp"

namespace holdfast::cli {
namespace {

// Both scripts ask the program itself, so they cannot fall out of step with it.

constexpr std::string_view bash_script = R"script(# bash completion for holdfast
_holdfast() {
  local current=${COMP_WORDS[COMP_CWORD]} words=() origins=() found=() answer word i
  # bash splits --name=value into three words, and leaves the user's quoting in.
  [[ $current == = ]] && current=
  for ((i = 1; i < COMP_CWORD; i++)); do
    [[ ${COMP_WORDS[i]} == = ]] && continue
    words+=("${COMP_WORDS[i]//[\\\"\']/}")
    origins+=("$i")
  done
  origins+=("$COMP_CWORD")
  mapfile -t answer < <("${1/#\~/$HOME}" completion -- "${words[@]}" "$current" 2>/dev/null)
  found=("${answer[@]:1}")
  COMPREPLY=()
  case ${answer[0]-} in
    files) compopt -o default ;;
    folders) compopt -o dirnames ;;
    revisions) mapfile -t found < <(git for-each-ref --format='%(refname:short)' 2>/dev/null) ;;
    command\ *)
      i=${origins[${answer[0]#* }]}
      if declare -F _command_offset >/dev/null; then
        _command_offset "$i"
        return
      fi
      compopt -o default
      ((i == COMP_CWORD)) && mapfile -t found < <(compgen -c -- "$current")
      ;;
  esac
  for word in "${found[@]}"; do
    word=${word%%$'\t'*}
    [[ $word == "${current//[\\\"\']/}"* ]] || continue
    [[ $current == [\"\']* ]] || printf -v word %q "$word"
    COMPREPLY+=("$word")
  done
}
complete -F _holdfast holdfast
)script";

constexpr std::string_view zsh_script = R"script(#compdef holdfast
_holdfast() {
  local -a answer found
  local missed=1
  answer=("${(@f)$(${(Q)words[1]/#\~/$HOME} completion -- "${(@Q)words[2,CURRENT]}" 2>/dev/null)}")
  if [[ $answer[1] == command\ * ]]; then
    compset -n $((${answer[1]#* } + 2))
    _normal
    return
  fi
  compset -P 1 '--*='
  case $answer[1] in
    files) _files && missed=0 ;;
    folders) _files -/ && missed=0 ;;
    revisions) answer+=(${(f)"$(git for-each-ref --format='%(refname:short)' 2>/dev/null)"}) ;;
  esac
  found=("${(@)${(@)answer[2,-1]//:/\\:}/$'\t'/:}")
  _describe holdfast found && missed=0
  return missed
}
# Loaded from fpath, this file is the function's body; sourced, it has to register it.
if [[ $funcstack[1] == _holdfast ]]; then _holdfast "$@"; else compdef _holdfast holdfast; fi
)script";

std::string candidate(std::string_view word, std::string_view description = "") {
  const auto one_line = [](std::string_view text) {
    return replace_all(replace_all(printable(trim(text)), "\n", " "), "\t", " ");
  };
  return fmt::format("{}{}{}\n", one_line(word), description.empty() ? "" : "\t", one_line(description));
}

std::string command_candidates() {
  std::string text = "nothing\n";
  for (const auto& command : commands()) text += candidate(command.name, command.summary);
  return text;
}

std::string check_candidates(const Arguments& typed) {
  std::string text = "nothing\n";
  const gate::Project project = load_project(typed);
  for (const auto& entry : project.entries)
    text += candidate(entry.check->common().name, entry.check->common().description);
  return text;
}

std::string tag_candidates(const Arguments& typed) {
  std::set<std::string> lines;
  const gate::Project project = load_project(typed);
  for (const auto& entry : project.entries) {
    for (const auto& tag : entry.check->common().tags) lines.insert(candidate(tag));
  }
  return "nothing\n" + join({lines.begin(), lines.end()}, "");
}

std::string record_candidates(const Arguments& typed) {
  std::string text = "files\n";
  const auto listing = checks::record::list(records_folder(typed));
  for (const auto& stored : listing.records)
    text += candidate(stored.record.id, shorten(visible_command(stored.record.command), 60));
  return text;
}

std::string value_candidates(const Option& option, const Arguments& typed) {
  if (is_any(option.value, "FILE", "KEY", "PATH", "PUB")) return "files\n";
  if (option.value == "DIR") return "folders\n";
  if (option.value == "REV") return "revisions\n";
  if (option.value == "TAG") return tag_candidates(typed);
  return contains(option.value, "|") ? "nothing\n" + replace_all(option.value, "|", "\n") + "\n"
                                     : "nothing\n";
}

std::string option_candidates(const std::vector<Option>& options) {
  std::string text = "nothing\n";
  for (const auto& option : options) text += candidate("--" + option.name, option.help);
  return text;
}

/// The usage line says what the operands are.
std::string operand_candidates(const Command& command, const Arguments& typed) {
  if (typed.operands.size() >= command.most_operands) return option_candidates(all_options(command));
  if (command.usage.starts_with("CHECK"))
    return typed.operands.empty() ? check_candidates(typed) : "nothing\n";
  if (command.usage.starts_with("[NAME")) return check_candidates(typed);
  if (command.name == "history" && typed.operands.empty())
    return "nothing\nadd\nshow\nimport\nprune\npurge\n";
  if (command.name == "history" && typed.operands.front() == "show")
    return typed.operands.size() == 1 ? check_candidates(typed) : "nothing\n";
  if (command.usage.starts_with("ID")) return record_candidates(typed);
  return command.name == "completion" ? "nothing\nbash\nzsh\n"
         : command.name == "manual"   ? "nothing\nreference\nschema\n"
                                      : "files\n";
}

/// The option that `word` spells, if it is one that takes a value.
const Option* valued_option(const std::vector<Option>& options, std::string_view word) {
  for (const auto& option : options) {
    const bool spelled =
        word == "--" + option.name || (option.letter != 0 && word == std::string{'-', option.letter});
    if (spelled && !option.value.empty()) return &option;
  }
  return nullptr;
}

/// Not the real parser, because a line that is half typed is seldom valid.
std::string argument_candidates(const Command& command, const std::vector<std::string>& words) {
  const auto options = all_options(command);
  const bool subject_needs_no_divider = command.takes_argv && command.most_operands == 0;
  const std::size_t last = words.size() - 1;
  Arguments typed{.command = command.name};
  for (std::size_t i = 1; i <= last; ++i) {
    const std::string& word = words[i];
    const std::size_t equals = word.find('=');
    const bool joined = equals != std::string::npos;
    if (word == "--" && i < last && command.takes_argv) return fmt::format("command {}\n", i + 1);
    if (const Option* option = valued_option(options, word.substr(0, equals));
        option && (joined || i < last)) {
      if (!joined) ++i;
      if (i == last) return value_candidates(*option, typed);
      typed.options[option->name] = {joined ? word.substr(equals + 1) : words[i]};
    } else if (!word.starts_with('-')) {
      if (subject_needs_no_divider) return fmt::format("command {}\n", i);
      if (i == last) return operand_candidates(command, typed);
      typed.operands.push_back(word);
    }
  }
  return option_candidates(options);
}

/// What may stand in place of the last of `words`, which are those typed after `holdfast`.
/// The first line is what the shell should add: `nothing`, `files`, `folders`, `revisions`, or `command N`
/// when the words from the Nth (counting from 0) are another command's. Each further line is a candidate,
/// with a tab before its description if it has one. The shell picks those that fit what was typed.
std::string complete_last_word(const std::vector<std::string>& words) {
  if (words.size() == 1 && words.front().starts_with('-')) return "nothing\n--help\n--version\n";
  if (words.size() == 1 || (words.size() == 2 && words.front() == "help")) return command_candidates();
  for (const auto& command : commands()) {
    if (words.front() == command.name || (!command.alias.empty() && words.front() == command.alias))
      return argument_candidates(command, words);
  }
  return "nothing\n";
}

int run_completion(const Arguments& arguments) {
  const std::string shell = arguments.operands.empty() ? "" : arguments.operands.front();
  if (shell.empty() && !arguments.argv.empty()) {
    print(complete_last_word(arguments.argv));
  } else if (shell == "bash" || shell == "zsh") {
    print(shell == "bash" ? bash_script : zsh_script);
  } else {
    throw Error(fmt::format("expected bash or zsh{}", shell.empty() ? "" : fmt::format(", not '{}'", shell)));
  }
  return 0;
}

}  // namespace

Command completion_command() {
  return {.name = "completion",
          .summary = "print a shell's completion script",
          .usage = "bash|zsh",
          .examples = {"source <(holdfast completion bash)", "source <(holdfast completion zsh)"},
          .most_operands = 1,
          .takes_argv = true,
          .run = run_completion};
}

}  // namespace holdfast::cli
