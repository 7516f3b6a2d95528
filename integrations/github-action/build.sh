#!/usr/bin/env bash
# Builds holdfast into $GATE_BUILD_FOLDER, unless the cache has brought it.
set -euo pipefail
# shellcheck source=integrations/github-action/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/common.sh"
# shellcheck source=integrations/github-action/install.sh
. "$(dirname "${BASH_SOURCE[0]}")/install.sh"

folder=$GATE_BUILD_FOLDER
if [[ -x $folder/holdfast ]]; then
  echo "Using the holdfast from the cache."
  exit 0
fi

build=$RUNNER_TEMP/holdfast-build
rm -rf "$build"
echo "::group::Build holdfast"
holdfast_build "$(source_root)" "$build" && built=true || built=false
echo "::endgroup::"
$built || fail "holdfast could not be built from source"
holdfast_keep_build "$build" "$folder"
