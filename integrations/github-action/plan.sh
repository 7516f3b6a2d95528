#!/usr/bin/env bash
# Decides what the action caches and whether it comments. An output that is not set means no.
set -euo pipefail
# shellcheck source=integrations/github-action/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/common.sh"

# "os: debian, checks: speed": what tells this use of the action from others in the job or its matrix.
variant() {
  local parts=() pair
  [[ $GATE_MATRIX == null ]] || parts+=("$(tr -d '{}"' <<<"$GATE_MATRIX")")
  for pair in "config: $GATE_CONFIG" "checks: $GATE_CHECKS" "tags: $GATE_TAGS" "merge: $GATE_MERGE" "in: $GATE_DIRECTORY"; do
    [[ $pair == *": " || $pair == "in: ." ]] || parts+=("$pair")
  done
  printf '%s, ' "${parts[@]}" | tr -s '[:space:]' ' ' | sed 's/ ,/,/g; s/^[ ,]*//; s/[ ,]*$//'
}

plan_compilers_cache() {
  local paths=() path prefix
  # A runner of one's own usually keeps its ccache, which may be far too large to upload.
  if [[ ${RUNNER_ENVIRONMENT:-} != self-hosted ]] && command -v ccache >/dev/null; then
    paths+=("$(ccache --get-config cache_dir)")
    set_output ccache true
  fi
  while read -r path; do [[ -z $path ]] || paths+=("$(absolute "$path")"); done <<<"$GATE_CACHE_PATHS"
  ((${#paths[@]})) || return 0
  # The job's name is left out, so that a job of the default branch can fill the cache for another.
  prefix=holdfast-compiled-$({ uname -m && cat /etc/os-release && variant && echo "$GATE_SHARD"; } | digest_of)-
  set_output compiled-paths "$(printf '%s\n' "${paths[@]}" | sort -u)"
  set_output compiled-prefix "$prefix"
  # An entry can never be changed, so each run saves its own, and the prefix finds the latest.
  set_output compiled-key "$prefix$GITHUB_RUN_ID-$GITHUB_RUN_ATTEMPT-$GITHUB_JOB"
}

offer_cache_action() {
  local folder=$GITHUB_WORKSPACE/.holdfast/action-cache
  install -D -m 644 -t "$folder" "$GITHUB_ACTION_PATH/cache/action.yml" && echo '*' >"$folder/.gitignore"
}

if is_true cache "$GATE_CACHE" && offer_cache_action; then
  set_output cache true
  [[ -n $GATE_MERGE ]] || plan_compilers_cache
fi
if is_true comment "$GATE_COMMENT" && [[ -z $GATE_SHARD && $GITHUB_EVENT_NAME == pull_request* ]]; then
  detail=$(variant)
  set_output comment-name "$GITHUB_WORKFLOW / $GITHUB_JOB${detail:+ ($detail)}"
fi
set_output ready true
