#!/usr/bin/env bash
# Decides what the action caches, which leg it is and whether it comments. An output that is not set means no.
set -euo pipefail
# shellcheck source=integrations/github-action/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/common.sh"

# "os: debian, checks: speed": what tells this use of the action from others in the job or its matrix.
variant() {
  local parts=() pair
  [[ $GATE_MATRIX == null ]] || parts+=("$(tr -d '{}"' <<<"$GATE_MATRIX")")
  for pair in "config: $GATE_CONFIG" "checks: $GATE_CHECKS" "tags: $GATE_TAGS" "prove: ${GATE_PROVE:-}" \
    "merge: $GATE_MERGE" "in: $GATE_DIRECTORY"; do
    [[ $pair == *": " || $pair == "in: ." ]] || parts+=("$pair")
  done
  printf '%s, ' "${parts[@]}" | tr -s '[:space:]' ' ' | sed 's/ ,/,/g; s/^[ ,]*//; s/[ ,]*$//'
}

# "gcc, 3.12": the matrix's values, which toJSON gives one to a line. The shard is the key that is named so or,
# failing that, the last whose value the input `shard` starts with.
label() {
  # If the matrix has as many jobs as there are shards, it is all one leg.
  [[ $GATE_MATRIX != null && ${GATE_SHARD#*/} != "${GATE_JOBS:-none}" ]] || return 0
  awk '
    { sub(/^[ \t]+/, ""); sub(/,$/, ""); key = "" }
    match($0, /^"[^"]*": */) { key = tolower(substr($0, 1, RLENGTH)); $0 = substr($0, RLENGTH + 1) }
    /^[][{}]*$/ { next }
    { gsub(/^"|"$/, "") }
    ENVIRON["GATE_SHARD"] != "" && key ~ /shard/ { named = 1; next }
    { values[++count] = $0 }
    index(ENVIRON["GATE_SHARD"] "/", $0 "/") == 1 { alike = count }
    END {
      for (at = 1; at <= count; at++) if (named || at != alike) if (values[at] != "") text = text (text == "" ? "" : ", ") values[at]
      print text
    }' <<<"$GATE_MATRIX" | {
    read -r text
    ((${#text} <= 100)) || text="${text:0:80} $(digest_of <<<"$text")"
    printf '%s\n' "$text"
  }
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
set_output label "$(label)"
set_output ready true
