# shellcheck shell=sh
# Source this to put on PATH the CI runners, validators and harnesses that some end-to-end tests use and that
# Debian lacks. What is missing is installed, from conda-forge and npm, into $HOLDFAST_TOOLS (by default in
# the user's cache folder). It returns 1 if any could not be; the tests that need those are then skipped.

# ci_tool NAME INSTALLER PACKAGE VERSION: each version gets a folder of its own, and only NAME reaches PATH.
# With HOLDFAST_NEWEST_TOOLS set, each is its newest release, which needs an empty folder.
ci_tool() {
  [ -z "${HOLDFAST_NEWEST_TOOLS:-}" ] || set -- "$1" "$2" "$3" "*"
  ci_folder=$ci_tools/$1-$(echo "$4" | sed 's/[*]/newest/')
  case $(command -v "$1") in
    "") ;;
    "$ci_tools"/*) [ -d "$ci_folder" ] && return ;;
    *) return 0 ;;
  esac
  echo "installing $1 $4" >&2
  rm -rf "${ci_tools:?}/bin/$1" "${ci_tools:?}/$1-$4"
  "$2" "$1" "$ci_folder" "$3" "$4" >&2 && return
  echo "could not install $1" >&2
  ci_tools_status=1
}

conda_create() { micromamba create --yes --quiet --prefix "$1" --override-channels --channel conda-forge "$2"; }
npm_install() { npm install --prefix "$1" --ignore-scripts --no-audit --no-fund --loglevel error "$2"; }

from_conda() { conda_create "$2" "$3=$4" && ln -sf "$2/bin/$1" "$ci_tools/bin/$1"; }

# It crashes on Node.js 20. It gets a Node.js 22 to itself, so that other tests keep the system's.
with_own_node() {
  conda_create "$2/node" nodejs=22.22.3 && PATH="$2/node/bin:$PATH" npm_install "$2" "$3@$4" &&
    cat >"$ci_tools/bin/$1" <<WRAPPER && chmod +x "$ci_tools/bin/$1"
#!/bin/sh
exec '$2/node/bin/node' '$2/node_modules/.bin/$1' "\$@"
WRAPPER
}

from_npm() { npm_install "$2" "$3@$4" && ln -sf "$2/node_modules/.bin/$1" "$ci_tools/bin/$1"; }

# For a package that projects import, NAME prints its folder.
tell_folder() { printf '#!/bin/sh\necho "%s"\n' "$2" >"$ci_tools/bin/$1" && chmod +x "$ci_tools/bin/$1"; }

# The folder holds node_modules, and a Node.js 22 in node/.
npm_library() {
  conda_create "$2/node" nodejs=22.22.3 && PATH="$2/node/bin:$PATH" npm_install "$2" "$3@$4" && tell_folder "$@"
}

# The folder has a Python of its own.
python_library() { conda_create "$2" "$3=$4" && tell_folder "$@"; }

from_npm_binary() {
  npm_install "$2" "$3@$4" && chmod +x "$2/node_modules/$3/$1" &&
    ln -sf "$2/node_modules/$3/$1" "$ci_tools/bin/$1"
}

ci_tools=${HOLDFAST_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/holdfast-ci-tools}
ci_tools_status=0
mkdir -p "$ci_tools/bin"
export PATH="$PATH:$ci_tools/bin"

ci_tool act from_conda act 0.2.87
ci_tool actionlint from_conda actionlint 1.7.12
ci_tool cosign from_conda cosign 3.0.4
ci_tool gitlab-ci-local with_own_node gitlab-ci-local 4.75.1
ci_tool Sarif.Multitool from_npm_binary @microsoft/sarif-multitool-linux 5.7.0
ci_tool vitest from_npm vitest 4.1.12
ci_tool where-is-vitest npm_library vitest 5.1.2
ci_tool where-is-tinybench npm_library tinybench 6.2.6
ci_tool where-is-mitata npm_library mitata 1.0.34
ci_tool where-is-playwright npm_library @playwright/test 1.66.1
ci_tool where-is-codspeed python_library pytest-codspeed 4.0.0
ci_tool where-is-pytest python_library pytest 9.1.1
ci_tool where-is-asv python_library asv 0.6.5
ci_tool jest from_npm jest 30.5.2
ci_tool mocha from_npm mocha 12.0.3
ci_tool cargo-nextest from_conda cargo-nextest 0.9.132
ci_tool rattler-build from_conda rattler-build 0.63.0
ci_tool uv from_conda uv 0.12.21
[ "$ci_tools_status" = 0 ]
