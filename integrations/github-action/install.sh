# shellcheck shell=sh disable=SC2034
# How the action and the GitLab jobs get holdfast. scripts/generate-gitlab copies all below this paragraph into the
# jobs, which run in any POSIX shell beside the user's own script: hence the prefix on every name. The caller defines
# `holdfast_download_failed NAME STATUS`, which warns, and `holdfast_fail MESSAGE`, which exits.

holdfast_tarball_name() { echo "holdfast-$1-linux-$(uname -m).tar.gz"; }
# holdfast_download ADDRESS FOLDER NAME. Only a 404 means that there is no such release; other failures get a warning.
holdfast_download() {
  holdfast_status=$(curl --silent --show-error --location --globoff --retry 2 --connect-timeout 20 --max-time 300 \
    --output "$2/$3" --write-out '%{http_code}' --url "$1/$3") || holdfast_status="no answer"
  case $holdfast_status in 200) return 0 ;; 404) ;; *) holdfast_download_failed "$3" "$holdfast_status" ;; esac
  return 1
}
# holdfast_from_release ADDRESS FOLDER VERSION sets holdfast_package, if the address has the release for this machine.
holdfast_from_release() {
  set -- "$(printf '%s\n' "${1%/}" | sed "s/{version}/$3/g")" "$2" "$(holdfast_tarball_name "$3")"
  holdfast_download "$1" "$2" SHA256SUMS || return 0
  holdfast_listed=$(awk -v name="$3" '$2 == name || $2 == "*" name { print $1 }' "$2/SHA256SUMS")
  if [ -z "$holdfast_listed" ] || ! holdfast_download "$@"; then return 0; fi
  holdfast_actual=$(sha256sum <"$2/$3" | cut -d ' ' -f 1)
  [ "$holdfast_actual" = "$holdfast_listed" ] ||
    holdfast_fail "$3 has the checksum $holdfast_actual, but the release's SHA256SUMS gives $holdfast_listed"
  echo "Using the release $3."
  holdfast_package=$2/$3
}
# holdfast_unpack TARBALL FOLDER sets holdfast, to nothing if the tarball lacks it.
holdfast_unpack() {
  tar -xf "$1" -C "$2" || return
  holdfast=$(find "$2" -path '*/bin/holdfast')
}
# holdfast_install_deb FILE [SUDO] sets holdfast.
holdfast_install_deb() {
  ${2:+"$2"} apt-get update -qq
  ${2:+"$2"} env DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes "$(realpath "$1")"
  holdfast=/usr/bin/holdfast
}
# holdfast_build SOURCE BUILD. The older kind of search path, unlike the newer, serves the libraries' own libraries too.
holdfast_build() {
  "$1/scripts/build" "$2" -DCMAKE_BUILD_WITH_INSTALL_RPATH=ON "-DCMAKE_INSTALL_RPATH=\$ORIGIN/lib" \
    -DCMAKE_EXE_LINKER_FLAGS=-Wl,--disable-new-dtags
}
# holdfast_keep_build BUILD FOLDER. Its shared libraries, all but the C library's, go with it, so that a fresh runner
# has nothing to install. The program comes last and whole, because it is the sign that the folder can be used.
holdfast_keep_build() {
  mkdir -p "$2/lib"
  ldd "$1/holdfast" | awk '$3 ~ /^\// && $1 !~ /^lib(c|m|dl|pthread|resolv|rt)[.]so/ { print $3 }' |
    xargs -r cp -L -t "$2/lib"
  install "$1/holdfast" "$2/holdfast.part"
  mv "$2/holdfast.part" "$2/holdfast"
}
