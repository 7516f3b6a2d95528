#!/usr/bin/env bash
# Sets the output `holdfast` to an executable: the given binary or package, the one on PATH, or the release of the
# action's own version. Failing those, it names the place of a build, and sets `build-folder` and `build-key` too.
set -euo pipefail
# shellcheck source=integrations/github-action/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/common.sh"
# shellcheck source=integrations/github-action/install.sh
. "$(dirname "${BASH_SOURCE[0]}")/install.sh"

holdfast_download_failed() { warn "The download of $1 got $2."; }

holdfast_fail() { fail "$1"; }

new_folder() { mktemp -d "$RUNNER_TEMP/holdfast.XXXXXX"; }

from_tarball() {
  local folder
  folder=$(new_folder)
  holdfast_unpack "$1" "$folder" || fail "'${1##*/}' could not be unpacked"
  [[ -n $holdfast ]] || fail "'${1##*/}' has no bin/holdfast"
}

from_package() {
  local file sudo=
  file=$(realpath -m "$GATE_PACKAGE")
  [[ -f $file ]] || fail "the package '$GATE_PACKAGE' does not exist"
  if [[ $file == *.deb ]]; then
    ((EUID == 0)) || sudo=sudo
    holdfast_install_deb "$file" "$sudo"
  else
    from_tarball "$file"
  fi
}

from_release() {
  # Inside another composite action, the context names that one. The folder of a downloaded action names its own.
  if [[ $GITHUB_ACTION_PATH =~ /_actions/([^/]+/[^/]+)/ ]]; then GATE_REPOSITORY=${BASH_REMATCH[1]}; fi
  local url=${GATE_RELEASE_URL:-${GATE_REPOSITORY:+"$GITHUB_SERVER_URL/$GATE_REPOSITORY/releases/download/v{version}"}}
  [[ -n $url && $url != none ]] || return 0
  [[ $url == http://* || $url == https://* ]] || fail "release-url must be an http or https address, or none"
  local version folder holdfast_package=
  version=$(sed -n 's/^project(holdfast VERSION \([0-9.]*\).*/\1/p' "$(source_root)/CMakeLists.txt")
  folder=$(new_folder)
  holdfast_from_release "$url" "$folder" "$version"
  if [[ -n $holdfast_package ]]; then
    from_tarball "$holdfast_package"
  else
    echo "Found no release with $(holdfast_tarball_name "$version"), so holdfast is built from source."
  fi
}

# A build is kept under a digest of its source and system, so a stale one is never used.
from_source() {
  local digest folder
  digest=$(cd "$(source_root)" && {
    uname -m
    find CMakeLists.txt cmake cli engine include scripts/build integrations/github-action/{build,install}.sh \
      /etc/os-release ! -type d -print0 | LC_ALL=C sort -z | xargs -0 sha256sum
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
