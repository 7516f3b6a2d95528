#!/usr/bin/env bash
# Builds holdfast into $GATE_BUILD_FOLDER, unless the cache has brought it. Its shared libraries, all but the C
# library's, go with it, so that a fresh runner has nothing to install.
set -euo pipefail
# shellcheck source=integrations/github-action/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/common.sh"

folder=$GATE_BUILD_FOLDER
if [[ -x $folder/holdfast ]]; then
  echo "Using the holdfast from the cache."
  exit 0
fi

build=$RUNNER_TEMP/holdfast-build
rm -rf "$build"
echo "::group::Build holdfast"
# The older kind of search path, unlike the newer, serves the libraries' own libraries too.
"$(source_root)/scripts/build" "$build" -DCMAKE_BUILD_WITH_INSTALL_RPATH=ON "-DCMAKE_INSTALL_RPATH=\$ORIGIN/lib" \
  -DCMAKE_EXE_LINKER_FLAGS=-Wl,--disable-new-dtags && built=true || built=false
echo "::endgroup::"
$built || fail "holdfast could not be built from source"

mkdir -p "$folder/lib"
ldd "$build/holdfast" | awk '$3 ~ /^\// && $1 !~ /^lib(c|m|dl|pthread|resolv|rt)\.so/ { print $3 }' |
  xargs -r cp -L -t "$folder/lib"
install "$build/holdfast" "$folder/holdfast.part"
mv "$folder/holdfast.part" "$folder/holdfast"
