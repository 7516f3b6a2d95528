#!/usr/bin/env bash
# Usage: packaging/notices.sh LINK_MAP FOLDER [SYSROOT]
# Fills FOLDER with the licence of all that the map shows was linked in, and with an INDEX of them.
set -euo pipefail
export LC_ALL=C
checked=$(dirname "${BASH_SOURCE[0]}")/licences.txt
map=$1
folder=$2
sysroot=${3:+$(realpath "$3")}
# These libraries are all in their headers, so the linker never sees them.
headers=(boost/version.hpp CLI/CLI.hpp fmt/format.h nlohmann/json.hpp protozero/version.hpp)

fail() {
  echo "packaging: $*" >&2
  exit 1
}

# The build's own files have relative paths in the map.
linked_files() {
  { sed -n 's|^LOAD /|/|p' "$map" && printf '%s\n' "${headers[@]/#/$sysroot/usr/include/}"; } |
    xargs -d '\n' realpath | sort -u
}

# add_notice ROOT PACKAGE: its line of the index, its copyright file, and the standard texts which that refers to.
add_notice() {
  local source version licence text copyright=$1/usr/share/doc/${2%:*}/copyright
  read -r source version < <(dpkg-query --admindir "$1/var/lib/dpkg" -W -f '${source:Package} ${source:Version}\n' "$2")
  licence=$(awk -v source="$source" '$1 == source { sub(/^[^ ]+ +/, ""); print }' "$checked")
  [[ $licence ]] || fail "$source is linked in, and its licence has not been checked: see packaging/licences.txt"
  [[ -f $copyright ]] || fail "$copyright is missing, so the licence of $source cannot be included"
  install -D -m 644 "$copyright" "$folder/$source"
  while read -r text; do
    [[ ! -f $text ]] || install -D -m 644 -t "$folder/common-licenses" "$text"
  done < <(grep -oE '/usr/share/common-licenses/[A-Za-z0-9.-]*[A-Za-z0-9]' "$copyright" | sort -u)
  printf '%-15s %-28s %s\n' "$source" "$version" "$licence"
}

# add_notices ROOT FILE...
add_notices() {
  local owners package
  (($# > 1)) || return 0
  owners=$(dpkg-query --admindir "$1/var/lib/dpkg" --search "${@:2}") ||
    fail "a linked file belongs to no package, so its licence is unknown"
  while read -r package; do
    add_notice "$1" "$package"
  done < <(awk -F ': ' '{ print $1 }' <<<"$owners" | sort -u)
}

files=$(linked_files)
of_system=()
of_sysroot=()
while read -r file; do
  if [[ $sysroot && $file == "$sysroot"/* ]]; then of_sysroot+=("${file#"$sysroot"}"); else of_system+=("$file"); fi
done <<<"$files"

mkdir -p "$folder"
{
  cat <<'TEXT'
holdfast is under the MIT licence. The program also holds code from the Debian source packages below, unchanged.
Each has a file of its name in this folder, and common-licenses/ has the standard texts that those refer to.

The GNU C Library and a part of libgit2 are covered by the GNU Lesser General Public License 2.1. You may change them
and link holdfast again. holdfast's source and theirs come with each release, and docs/install.md says how.

TEXT
  {
    add_notices "" "${of_system[@]}"
    add_notices "$sysroot" "${of_sysroot[@]}"
  } | sort -u
} >"$folder/INDEX"
