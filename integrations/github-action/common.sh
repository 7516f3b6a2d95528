# shellcheck shell=bash
# What the action's steps share.

annotate() {
  local message=${2//%/%25}
  echo "::$1 title=holdfast::${message//[$'\r\n']/ }"
}

warn() { annotate warning "$1"; }

fail() {
  annotate error "$1"
  exit 2
}

# The delimiter is a digest of the value, so the value cannot hold it.
set_output() {
  local delimiter
  delimiter=$(digest_of <<<"$2")
  printf '%s<<%s\n%s\n%s\n' "$1" "$delimiter" "$2" "$delimiter" >>"$GITHUB_OUTPUT"
}

digest_of() { sha256sum | cut -c 1-16; }

words_of() { tr -s ', \t\r' '\n' <<<"$1" | sed '/^$/d'; }

absolute() { realpath -m -- "${1/#\~/$HOME}"; }

source_root() { realpath "$GITHUB_ACTION_PATH/../.."; }

is_true() {
  case ${2,,} in
    true) ;;
    false | "") return 1 ;;
    *) fail "$1 must be true or false, not '$2'" ;;
  esac
}
