# Hidden jobs to extend, on any GitLab instance: .holdfast runs the gate; .holdfast-shard, with `parallel`,
# and .holdfast-merge run it in parts. docs/gitlab.md lists the variables.

.holdfast-base:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    - |
      # Find or install holdfast
      holdfast_dir=$(mktemp -d)
      holdfast_package=${HOLDFAST_PACKAGE:-}
      case $holdfast_package in *://*)
        curl --fail --silent --show-error --location --output "$holdfast_dir/${holdfast_package##*/}" "$holdfast_package"
        holdfast_package=$holdfast_dir/${holdfast_package##*/}
      esac
      case $holdfast_package in
        "") holdfast=$(command -v "${HOLDFAST_BINARY:-holdfast}") || holdfast= ;;
        *.deb)
          apt-get update -qq
          DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes "$(realpath "$holdfast_package")"
          holdfast=/usr/bin/holdfast ;;
        *)
          tar -xf "$holdfast_package" -C "$holdfast_dir"
          holdfast=$(find "$holdfast_dir" -path '*/bin/holdfast') ;;
      esac
      if [ -z "$holdfast" ] && [ -n "${HOLDFAST_SOURCE:-}" ]; then
        git clone --quiet --depth 1 ${HOLDFAST_SOURCE_REF:+--branch "$HOLDFAST_SOURCE_REF"} -- "$HOLDFAST_SOURCE" "$holdfast_dir/source"
        "$holdfast_dir/source/scripts/build" "$holdfast_dir/build"
        holdfast=$holdfast_dir/build/holdfast
      fi
      if [ ! -x "$holdfast" ]; then
        echo "holdfast was not found: use an image that has it, or name a binary, a package or its source" >&2
        exit 2
      fi
      holdfast=$(realpath "$holdfast")
      holdfast_out=$CI_PROJECT_DIR/$HOLDFAST_OUT
    - |
      # Turn the variables into arguments
      holdfast_check() (
        set -f
        # shellcheck disable=SC2046
        set -- $(echo "${HOLDFAST_CHECKS:-}" | tr , ' ') "$@"
        for tag in $(echo "${HOLDFAST_TAGS:-}" | tr , ' '); do set -- "$@" "--tag=$tag"; done
        case ${HOLDFAST_STRICT:-false} in
          true) set -- "$@" --strict ;;
          false) ;;
          *) echo "HOLDFAST_STRICT must be true or false, not '$HOLDFAST_STRICT'" >&2 && exit 2 ;;
        esac
        case ${HOLDFAST_HISTORY:-false} in
          true) set -- "$@" --history ;;
          false) ;;
          *) echo "HOLDFAST_HISTORY must be true or false, not '$HOLDFAST_HISTORY'" >&2 && exit 2 ;;
        esac
        cd "${HOLDFAST_DIRECTORY:-.}" || exit 2
        exec "$holdfast" check "$@" --annotations gitlab ${HOLDFAST_CONFIG:+"--config=$HOLDFAST_CONFIG"} \
          ${HOLDFAST_BASE:+"--base=$HOLDFAST_BASE"} ${HOLDFAST_POLICY_FROM:+"--policy-from=$HOLDFAST_POLICY_FROM"}
      )
      # Runs a command, and then adds its report to the history, which holdfast does only on the default branch
      holdfast_and_keep() (
        "$@" && code=0 || code=$?
        if [ "${HOLDFAST_HISTORY:-false}" = true ] && [ "$code" != 2 ] && cd "${HOLDFAST_DIRECTORY:-.}"; then
          "$holdfast" history add "$holdfast_out/report.json" --push ${HOLDFAST_CONFIG:+"--config=$HOLDFAST_CONFIG"} ||
            echo "warning: this run was not added to the history" >&2
        fi
        exit "$code"
      )
  variables:
    HOLDFAST_OUT: holdfast-reports

.holdfast:
  extends: .holdfast-base
  script:
    - !reference [.holdfast-base, script]
    - holdfast_and_keep holdfast_check --out "$holdfast_out"
  artifacts:
    when: always
    paths: [$HOLDFAST_OUT/]
    reports:
      junit: $HOLDFAST_OUT/junit.xml
      codequality: $HOLDFAST_OUT/codequality.json
      metrics: $HOLDFAST_OUT/metrics.txt

# Sharding is never inferred from CI_NODE_TOTAL: `parallel: matrix` sets that too, and each of its jobs must
# run every check.
.holdfast-shard:
  extends: .holdfast-base
  script:
    - !reference [.holdfast-base, script]
    - holdfast_check --shard "${CI_NODE_INDEX:-1}/$CI_NODE_TOTAL" --out "$holdfast_out/shard-${CI_NODE_INDEX:-1}"
  artifacts:
    when: always
    paths: [$HOLDFAST_OUT/]

# It runs after failed shards too, so that the reports show the whole.
.holdfast-merge:
  extends: .holdfast
  when: always
  script:
    - !reference [.holdfast-base, script]
    - holdfast_and_keep "$holdfast" merge "$holdfast_out"/shard-*/report.json --out "$holdfast_out" --annotations gitlab
