#!/usr/bin/env bash
# Turns the action's inputs into one holdfast command, and its reports into the step's summary and outputs.
set -euo pipefail
# shellcheck source=integrations/github-action/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/common.sh"

check_arguments() {
  local tag
  mapfile -t arguments < <(echo check && words_of "$GATE_CHECKS")
  while read -r tag; do arguments+=("--tag=$tag"); done < <(words_of "$GATE_TAGS")
  arguments+=(${GATE_CONFIG:+"--config=$GATE_CONFIG"} ${GATE_BASE:+"--base=$GATE_BASE"})
  arguments+=(${GATE_POLICY_FROM:+"--policy-from=$GATE_POLICY_FROM"} ${GATE_SHARD:+"--shard=$GATE_SHARD"})
  arguments+=(${GATE_LABEL:+"--label=$GATE_LABEL"})
  if is_true history "$GATE_HISTORY"; then arguments+=(--history); fi
}

prove_arguments() {
  [[ -z $GATE_CHECKS$GATE_TAGS$GATE_SHARD$GATE_MERGE$GATE_POLICY_FROM ]] ||
    fail "prove does not go with checks, tags, shard, merge or policy-from"
  local words=${GATE_PROVE%$'\n'} separator=$' \t'
  [[ $words != *$'\n'* ]] || separator=$'\n'
  IFS=$separator read -rd '' -a arguments < <(printf '%s\0' "$words")
  arguments=(prove ${GATE_CONFIG:+"--config=$GATE_CONFIG"} ${GATE_BASE:+"--base=$GATE_BASE"}
    ${GATE_LABEL:+"--label=$GATE_LABEL"} "${arguments[@]}")
  GATE_STRICT=false GATE_HISTORY=false
}

# holdfast itself sees to it that only a job of the default branch writes.
add_to_history() {
  "$holdfast" history add "$out/report.json" --push ${GATE_CONFIG:+"--config=$GATE_CONFIG"} ||
    warn "This run was not added to the history. The lines above say why."
}

merge_arguments() {
  [[ -d $GATE_MERGE ]] || fail "merge must name a folder of reports, and '$GATE_MERGE' is no folder"
  mapfile -d '' arguments < <(find "$(realpath "$GATE_MERGE")" -name report.json -print0 | sort -z)
  ((${#arguments[@]})) || fail "there is no report.json below '$GATE_MERGE'"
  arguments=(merge "${arguments[@]}")
}

# The runner signals only this shell when a job is cancelled. holdfast must hear of it too, to end its
# subjects and write the reports so far.
run_holdfast() {
  trap 'kill -TERM $! 2>/dev/null || true' INT TERM
  (
    trap - INT QUIT
    # A test runner that adds to the summary would do so once for each run, and bury the verdict.
    GITHUB_STEP_SUMMARY=/dev/null GITHUB_OUTPUT=/dev/null GITHUB_ENV=/dev/null GITHUB_PATH=/dev/null \
      exec "$holdfast" "${arguments[0]}" --out "$out" --annotations github "${arguments[@]:1}"
  ) &
  local child=$!
  while true; do
    wait "$child" && code=0 || code=$?
    kill -0 "$child" 2>/dev/null || break
  done
}

# shellcheck disable=SC2317 # the trap calls it
publish() {
  local status=$? verdict=error
  if [[ -n $out && -f $out/report.json ]]; then
    verdict=$(sed -n 's/^  "verdict": "\([a-z]*\)",$/\1/p' "$out/report.json")
    if [[ $verdict != broken ]] && grep -q '^  "complete": false' "$out/report.json"; then verdict=untrusted; fi
    cat "$out/summary.md" >>"$GITHUB_STEP_SUMMARY"
    printf '%s\n' "out=$out" "json=$out/report.json" "junit=$out/junit.xml" "sarif=$out/holdfast.sarif" \
      "markdown=$out/summary.md" "html=$out/report.html" >>"$GITHUB_OUTPUT"
  else
    printf '## ⛔ holdfast: no report\n\nNothing was checked. The log of this step says why.\n' >>"$GITHUB_STEP_SUMMARY"
  fi
  printf '%s\n' "verdict=$verdict" "exit-code=$status" >>"$GITHUB_OUTPUT"
}

out=
trap publish EXIT
out=$(realpath -m "${GATE_OUT:-$(mktemp -d "$RUNNER_TEMP/holdfast.XXXXXX")}")
rm -f "$out/report.json" # or an earlier run's verdict could pass for this one's
if [[ -n ${GATE_PROVE:-} ]]; then prove_arguments; elif [[ -n $GATE_MERGE ]]; then merge_arguments; else check_arguments; fi
if is_true strict "$GATE_STRICT"; then arguments+=(--strict); fi
holdfast=$GATE_HOLDFAST
[[ -x $holdfast ]] || exit 2 # an earlier step has said why
run_holdfast
# Each saved cache starts from the one before, so it would only grow.
if [[ -n $GATE_TRIM_CCACHE ]] && ((code < 128)); then ccache --evict-older-than 7d >/dev/null || true; fi
[[ -f $out/report.json ]] || fail "holdfast exited with $code and wrote no report; the lines above say why"
if is_true history "$GATE_HISTORY" && [[ -z $GATE_SHARD ]] && ((code < 128)); then add_to_history; fi
exit "$code"
