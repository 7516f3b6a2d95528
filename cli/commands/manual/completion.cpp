#include <fmt/format.h>

#include "cli/command.hpp"
#include "cli/help.hpp"
#include "engine/process/console.hpp"
#include <holdfast/base/result.hpp>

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
