# shellcheck shell=bash
# Fetches files from the Debian archive that this system uses, without installing them or changing apt's own state.

# private_apt FOLDER ARCH ARGUMENT...: apt-get, on an empty system of that architecture whose state is in FOLDER.
private_apt() {
  apt-get -qq -o Dir::State="$1" -o Dir::State::status=/dev/null -o Dir::Cache="$1" -o Debug::NoLocking=true \
    -o Dir::Etc::SourceList="$1/sources.list" -o Dir::Etc::SourceParts=/dev/null -o APT::Sandbox::User=root \
    -o APT::Architecture="$2" -o APT::Architectures="$2" "${@:3}" >&2
}

# start_private_apt FOLDER ARCH deb|deb-src
start_private_apt() {
  rm -rf "$1"
  mkdir -p "$1/lists/partial" "$1/archives/partial"
  apt-get indextargets --no-release-info --format "$3 \$(REPO_URI) \$(RELEASE) main" 'Identifier: Packages' |
    grep -E ' bookworm(-[a-z]+)? main$' | grep -E '/debian(-security)?/? ' | sort -u >"$1/sources.list"
  private_apt "$1" "$2" update --error-on=any
}

# make_sysroot FOLDER ARCH PACKAGE...: unpacks the packages and all that they depend on, and lists them for dpkg-query.
make_sysroot() {
  local sysroot=$1 deb link
  rm -rf "$sysroot" "$sysroot.new"
  start_private_apt "$sysroot.apt" "$2" deb
  private_apt "$sysroot.apt" "$2" install --download-only --yes --no-install-recommends "${@:3}"
  mkdir -p "$sysroot.new/var/lib/dpkg/info"
  for deb in "$sysroot.apt"/archives/*.deb; do
    dpkg-deb --vextract "$deb" "$sysroot.new" | sed -E 's|^\./$|/.|; s|^\.||; s|/$||' \
      >"$sysroot.new/var/lib/dpkg/info/$(dpkg-deb --field "$deb" Package).list"
    dpkg-deb --field "$deb" Package Source Version Architecture Maintainer Description
    printf 'Status: install ok unpacked\n\n'
  done >"$sysroot.new/var/lib/dpkg/status"
  # An absolute link would lead out of the sysroot.
  while read -r link; do
    ln -sfnr "$sysroot.new$(readlink "$link")" "$link"
  done < <(find "$sysroot.new/usr/lib" -lname '/*')
  rm -r "$sysroot.apt"
  mv "$sysroot.new" "$sysroot"
}
