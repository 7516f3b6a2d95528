# shellcheck shell=bash
# locate_holdfast sets $holdfast to an executable: the given binary or package, the one on PATH, or a build.

from_package() {
  local file folder sudo=()
  file=$(realpath -m "$GATE_PACKAGE")
  [[ -f $file ]] || fail "the package '$GATE_PACKAGE' does not exist"
  if [[ $file == *.deb ]]; then
    ((EUID == 0)) || sudo=(sudo)
    "${sudo[@]}" apt-get update -qq
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes "$file"
    holdfast=/usr/bin/holdfast
  else
    folder=$(mktemp -d "$RUNNER_TEMP/holdfast.XXXXXX")
    tar -xf "$file" -C "$folder"
    holdfast=$(find "$folder" -path '*/bin/holdfast')
    [[ -n $holdfast ]] || fail "the package '$GATE_PACKAGE' has no bin/holdfast"
  fi
}

# The executable is kept under a digest of its source and system, so a stale cache is never used.
from_source() {
  local root digest build
  root=$(realpath "$GITHUB_ACTION_PATH/../..")
  digest=$(cd "$root" && { uname -m && find CMakeLists.txt cmake cli engine /etc/os-release ! -type d -print0 |
    LC_ALL=C sort -z | xargs -0 sha256sum; } | sha256sum)
  holdfast=$(realpath -m "${GATE_CACHE_DIR/#\~/$HOME}")/${digest:0:16}/holdfast
  if [[ ! -x $holdfast ]]; then
    build=$(mktemp -d "$RUNNER_TEMP/holdfast-build.XXXXXX")
    echo "::group::Build holdfast"
    "$root/scripts/build" "$build" || fail "holdfast could not be built from source"
    echo "::endgroup::"
    install -D "$build/holdfast" "$holdfast.part"
    mv "$holdfast.part" "$holdfast"
  elif ! "$holdfast" --version &>/dev/null; then
    # The cache brought the executable to a runner that lacks its libraries.
    # shellcheck source=scripts/lib/packages.sh
    . "$root/scripts/lib/packages.sh"
    install_packages "${build_packages[@]}"
  fi
}

locate_holdfast() {
  if [[ -n $GATE_BINARY ]]; then
    holdfast=$(realpath -m "$GATE_BINARY")
    [[ -f $holdfast && -x $holdfast ]] || fail "the binary '$GATE_BINARY' is not an executable file"
  elif [[ -n $GATE_PACKAGE ]]; then
    from_package
  else
    holdfast=$(command -v holdfast) || from_source
  fi
}
