#!/usr/bin/env bash
# Sets the output `holdfast` to an executable: the given binary or package, the one on PATH, or the release of the
# action's own version. Failing those, it names the place of a build, and sets `build-folder` and `build-key` too.
set -euo pipefail
# shellcheck source=integrations/github-action/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/common.sh"

from_tarball() {
  local folder
  folder=$(mktemp -d "$RUNNER_TEMP/holdfast.XXXXXX")
  tar -xf "$1" -C "$folder" || fail "'${1##*/}' could not be unpacked"
  holdfast=$(find "$folder" -path '*/bin/holdfast')
  [[ -n $holdfast ]] || fail "'${1##*/}' has no bin/holdfast"
}

from_package() {
  local file sudo=()
  file=$(realpath -m "$GATE_PACKAGE")
  [[ -f $file ]] || fail "the package '$GATE_PACKAGE' does not exist"
  if [[ $file == *.deb ]]; then
    ((EUID == 0)) || sudo=(sudo)
    "${sudo[@]}" apt-get update -qq
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes "$file"
    holdfast=/usr/bin/holdfast
  else
    from_tarball "$file"
  fi
}

# Only a 404 means that there is no such release. Any other failure is worth a warning.
download() {
  local status
  status=$(curl --silent --show-error --location --globoff --retry 2 --connect-timeout 20 --max-time 300 \
    --output "$2" --write-out '%{http_code}' --url "$1") || status="no answer"
  [[ $status == 200 || $status == 404 ]] || warn "The download of ${2##*/} got $status."
  [[ $status == 200 ]]
}

from_release() {
  local url=${GATE_RELEASE_URL:-${GATE_REPOSITORY:+"$GITHUB_SERVER_URL/$GATE_REPOSITORY/releases/download/v{version}"}}
  [[ -n $url && $url != none ]] || return 0
  [[ $url == http://* || $url == https://* ]] || fail "release-url must be an http or https address, or none"
  local version name folder listed actual
  version=$(sed -n 's/^project(holdfast VERSION \([0-9.]*\).*/\1/p' "$(source_root)/CMakeLists.txt")
  url=${url%/}
  url=${url//'{version}'/$version}
  name=holdfast-$version-linux-$(uname -m).tar.gz
  folder=$(mktemp -d "$RUNNER_TEMP/holdfast.XXXXXX")
  if download "$url/SHA256SUMS" "$folder/SHA256SUMS" &&
    listed=$(awk -v name="$name" '$2 == name || $2 == "*" name { print $1 }' "$folder/SHA256SUMS") &&
    [[ -n $listed ]] && download "$url/$name" "$folder/$name"; then
    actual=$(sha256sum <"$folder/$name" | cut -d ' ' -f 1)
    [[ $actual == "$listed" ]] || fail "$name has the checksum $actual, but the release's SHA256SUMS gives $listed"
    from_tarball "$folder/$name"
    echo "Using the release $name."
  else
    echo "Found no release with $name, so holdfast is built from source."
  fi
}

# A build is kept under a digest of its source and system, so a stale one is never used.
from_source() {
  local digest folder
  digest=$(cd "$(source_root)" && {
    uname -m
    find CMakeLists.txt cmake cli engine include scripts/build integrations/github-action/build.sh /etc/os-release \
      ! -type d -print0 | LC_ALL=C sort -z | xargs -0 sha256sum
  } | digest_of)
  folder=$(absolute "$GATE_CACHE_DIR")/$digest
  holdfast=$folder/holdfast
  [[ ! -x $holdfast ]] || return 0
  set_output build-folder "$folder"
  set_output build-key "holdfast-program-$digest"
}

holdfast=
if [[ -n $GATE_BINARY ]]; then
  holdfast=$(realpath -m "$GATE_BINARY")
  [[ -f $holdfast && -x $holdfast ]] || fail "the binary '$GATE_BINARY' is not an executable file"
elif [[ -n $GATE_PACKAGE ]]; then
  from_package
elif ! holdfast=$(command -v holdfast); then
  from_release
  [[ -n $holdfast ]] || from_source
fi
set_output holdfast "$holdfast"
