#!/usr/bin/env bash
# Comments on the pull request. It never fails, because the verdict is the gate's alone.
set -uo pipefail
# shellcheck source=integrations/github-action/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/common.sh"

if said=$("$GATE_HOLDFAST" comment "${GATE_REPORT:---no-report}" "--name=$GATE_COMMENT_NAME" 2>&1); then
  echo "$said"
else
  warn "${said#holdfast: }"
fi
