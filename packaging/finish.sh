#!/usr/bin/env bash
# Usage: packaging/finish.sh GENERATOR PREFIX
# Turns the installed tree in PREFIX into the contents of a package. Licences come from dpkg's database.
set -euo pipefail
export LC_ALL=C
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck source=scripts/lib/packages.sh
source "$root/scripts/lib/packages.sh"
generator=$1
cd "$2"
licences=share/doc/holdfast/licences

fail() {
  echo "packaging: $*" >&2
  exit 1
}

# add_licence PACKAGE WHAT: its copyright file, the standard texts which that refers to, and where its source is.
add_licence() {
  local copyright=/usr/share/doc/${1%:*}/copyright text
  [[ -f $copyright ]] || fail "$copyright is missing, so the licence of $2 cannot be included"
  install -D -m 644 "$copyright" "$licences/${1%:*}"
  while read -r text; do
    [[ ! -f $text ]] || install -D -m 644 -t "$licences/common-licenses" "$text"
  done < <(grep -oE '/usr/share/common-licenses/[A-Za-z0-9.-]*[A-Za-z0-9]' "$copyright")
  dpkg-query -W -f "$2: ${1%:*}, from the source package \${source:Package} \${source:Version}\n" "$1" >>"$licences/INDEX"
}

# dpkg knows a file under only one of /lib and /usr/lib.
owner_of() {
  local file
  file=$(realpath "$1")
  { dpkg-query -S "$file" || dpkg-query -S "${file#/usr}"; } 2>/dev/null | sed 's/: .*//'
}

# Headers and static archives leave code in the program, and no trace that ldd could find.
add_built_in_licences() {
  local package
  for package in "${build_packages[@]}"; do
    if [[ $package == *-dev ]]; then add_licence "$package" "built with"; fi
  done
}

# Whatever the loader would load, but for libc's own files.
carry_libraries() {
  local loaded name path package
  command -v patchelf >/dev/null || fail "the tarball needs patchelf"
  loaded=$(ldd bin/holdfast)
  while read -r name _ path _; do
    [[ $path != not ]] || fail "the library $name was not found"
    package=$(owner_of "$path") || fail "$path belongs to no package, so its licence is unknown"
    [[ $package != libc6:* ]] || continue
    install -D -m 644 "$path" "lib/holdfast/$name"
    add_licence "$package" "$name"
  done < <(grep ' => ' <<<"$loaded")
  # Unlike RUNPATH, RPATH also serves the libraries' own needs. Unlike LD_LIBRARY_PATH, no subject inherits it.
  # shellcheck disable=SC2016
  patchelf --force-rpath --set-rpath '$ORIGIN/../lib/holdfast' bin/holdfast
}

follow_debian_layout() {
  gzip -9n share/man/man1/holdfast.1
  mv share/doc/holdfast/LICENSE share/doc/holdfast/copyright
  mv share/zsh/site-functions share/zsh/vendor-completions
}

command -v dpkg-query >/dev/null || fail "packages are made on Debian or Ubuntu; elsewhere, use cmake --install"
add_built_in_licences
if [[ $generator == DEB ]]; then follow_debian_layout; else carry_libraries; fi
chmod -R go+rX,go-w .
