#!/usr/bin/env bash
# Usage: packaging/library-sources.sh OUT
# Adds to the packages in OUT an archive of the source of their LGPL libraries, at the versions that were linked.
# That licence asks whoever offers the program to offer this source from the same place.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck source=scripts/lib/debian-files.sh
source "$root/scripts/lib/debian-files.sh"
out=$(realpath "$1")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

tarballs=("$out"/holdfast-*-linux-*.tar.gz)
name=$(basename "${tarballs[0]%-linux-*}")-library-sources
linked=$(for tarball in "${tarballs[@]}"; do
  tar -xOf "$tarball" --wildcards '*/licences/INDEX'
done | awk '/LGPL-/ { print $1 "=" $2 }' | sort -u)
mapfile -t sources <<<"$linked"

start_private_apt "$work/apt" "$(dpkg --print-architecture)" deb-src
mkdir "$work/$name"
cd "$work/$name"
private_apt "$work/apt" "$(dpkg --print-architecture)" source --download-only --only-source "${sources[@]}" || {
  echo "packaging: cannot fetch the source of ${sources[*]}" >&2
  echo "If Debian has replaced one of those, run apt-get upgrade, remove build-*/sysroot, and try again." >&2
  exit 1
}
tar -cf "$out/$name.tar" --owner 0 --group 0 -C "$work" "$name"
