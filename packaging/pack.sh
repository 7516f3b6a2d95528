#!/usr/bin/env bash
# Usage: packaging/pack.sh OUT BUILD_DIR...
# Makes every package in OUT, from one finished build for each architecture. It compiles and downloads nothing.
# CPack makes the tarball, the .deb and the .rpm, and the other packages are filled from the tarball.
set -euo pipefail
umask 022
packaging=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
mkdir -p "$1"
out=$(realpath "$1")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

cached() { sed -n "s/^$2:[A-Z]*=//p" "$1/CMakeCache.txt"; }
version=$(cached "$2" CMAKE_PROJECT_VERSION)
summary=$(cached "$2" CMAKE_PROJECT_DESCRIPTION)
licence=$("$packaging/licence-expression.sh")

# quietly COMMAND...: shows its output only if it fails.
quietly() { "$@" >"$work/log" 2>&1 || { cat "$work/log" >&2 && return 1; }; }

# fill TEMPLATE FOLDER [NAME VALUE]
fill() {
  local text
  text=$(<"$packaging/$1")
  text=${text//@VERSION@/"$version"}
  text=${text//@SUMMARY@/"$summary"}
  text=${text//@LICENCE@/"$licence"}
  printf '%s\n' "${text//@$3@/"$4"}" >"$2/${1##*/}"
}

# make_wheel ARCH TREE: an installer puts a wheel's scripts on PATH as they are, so no Python starts the program.
make_wheel() {
  local stem=$work/wheel-$1/holdfast-$version
  install -D "$2/bin/holdfast" "$stem.data/scripts/holdfast"
  mkdir -p "$stem.dist-info/licenses"
  cp -R "$2"/share/doc/holdfast/{LICENSE,licences} "$stem.dist-info/licenses"
  fill wheel/METADATA "$stem.dist-info" ARCH "$1"
  fill wheel/WHEEL "$stem.dist-info" ARCH "$1"
  quietly /usr/bin/python3 -m wheel pack --dest-dir "$out" "$work/wheel-$1"
}

# make_conda_package ARCH TREE
make_conda_package() {
  HOLDFAST_TREE=$2 HOLDFAST_VERSION=$version HOLDFAST_SUMMARY=$summary HOLDFAST_LICENCE=$licence \
    quietly rattler-build build --recipe "$packaging/conda/recipe.yaml" --target-platform "linux-${1#x86_}" \
    --output-dir "$work/conda-$1" --package-format conda:9 --no-include-recipe --test skip
  install -m 644 "$work/conda-$1"/linux-*/*.conda "$out"
}

# make_npm_package ARCH...
make_npm_package() {
  local package=$work/npm/package arch cpus
  install -D "$packaging/npm/holdfast" "$package/holdfast"
  for arch in "$@"; do
    install -D "$work/$arch/bin/holdfast" "$package/$arch/holdfast"
    cp -R "$work/$arch/share/doc/holdfast/licences" "$package/$arch"
  done
  {
    cat "$work/$1/share/doc/holdfast/LICENSE"
    printf '\nThe programs also hold code under other licences. See licences/INDEX beside each program.\n'
  } >"$package/LICENSE"
  cpus=$(printf '"%s"\n' "$@" | sed 's/x86_64/x64/; s/aarch64/arm64/' | paste -sd ,)
  fill npm/package.json "$package" CPUS "$cpus"
  tar -czf "$out/holdfast-$version.tgz" --owner 0 --group 0 -C "$work/npm" package
}

architectures=()
for build in "${@:2}"; do
  rm -rf "$work/cpack"
  quietly cpack --config "$build/CPackConfig.cmake" -B "$work/cpack"
  tarball=$(basename "$work"/cpack/*.tar.gz .tar.gz)
  arch=${tarball##*-}
  architectures+=("$arch")
  tar -xf "$work/cpack/$tarball.tar.gz" -C "$work" --one-top-level="$arch" --strip-components 1
  mv "$work"/cpack/holdfast* "$out"
  make_wheel "$arch" "$work/$arch"
  if command -v rattler-build >/dev/null; then
    make_conda_package "$arch" "$work/$arch"
  else
    echo "No conda package is made for $arch, because rattler-build is not on PATH." >&2
  fi
done
make_npm_package "${architectures[@]}"
