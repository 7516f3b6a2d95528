# Hidden jobs to extend, on any GitLab instance: .holdfast runs the gate; .holdfast-shard, with `parallel`,
# and .holdfast-merge run it in parts; .holdfast-cache adds a cache to any of them. docs/gitlab.md lists the variables.

.holdfast-base:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    - |
      # Keep the token from all that the job starts, and prepare the cache
      holdfast_token=${HOLDFAST_COMMENT_TOKEN:-}
      unset HOLDFAST_COMMENT_TOKEN
      holdfast_dir=$(mktemp -d)
      holdfast_kept=$holdfast_dir
      holdfast_ccache=
      if [ -n "${HOLDFAST_KEPT:-}" ]; then
        holdfast_kept=$CI_PROJECT_DIR/$HOLDFAST_KEPT
        mkdir -p "$holdfast_kept"
        echo '*' >"$holdfast_kept/.gitignore"
        if [ -z "${CCACHE_DIR:-}" ] && command -v ccache >/dev/null; then holdfast_ccache=$holdfast_kept/ccache; fi
      fi
    - |
      # Define how holdfast is installed (scripts/generate-gitlab writes this entry)
      holdfast_version=0.2.0
      holdfast_tarball_name() { echo "holdfast-$1-linux-$(uname -m).tar.gz"; }
      # holdfast_download ADDRESS FOLDER NAME. Only a 404 means that there is no such release; other failures get a warning.
      holdfast_download() {
        holdfast_status=$(curl --silent --show-error --location --globoff --retry 2 --connect-timeout 20 --max-time 300 \
          --output "$2/$3" --write-out '%{http_code}' --url "$1/$3") || holdfast_status="no answer"
        case $holdfast_status in 200) return 0 ;; 404) ;; *) holdfast_download_failed "$3" "$holdfast_status" ;; esac
        return 1
      }
      # holdfast_from_release ADDRESS FOLDER VERSION sets holdfast_package, if the address has the release for this machine.
      holdfast_from_release() {
        set -- "$(printf '%s\n' "${1%/}" | sed "s/{version}/$3/g")" "$2" "$(holdfast_tarball_name "$3")"
        holdfast_download "$1" "$2" SHA256SUMS || return 0
        holdfast_listed=$(awk -v name="$3" '$2 == name || $2 == "*" name { print $1 }' "$2/SHA256SUMS")
        if [ -z "$holdfast_listed" ] || ! holdfast_download "$@"; then return 0; fi
        holdfast_actual=$(sha256sum <"$2/$3" | cut -d ' ' -f 1)
        [ "$holdfast_actual" = "$holdfast_listed" ] ||
          holdfast_fail "$3 has the checksum $holdfast_actual, but the release's SHA256SUMS gives $holdfast_listed"
        echo "Using the release $3."
        holdfast_package=$2/$3
      }
      # holdfast_unpack TARBALL FOLDER sets holdfast, to nothing if the tarball lacks it.
      holdfast_unpack() {
        tar -xf "$1" -C "$2" || return
        holdfast=$(find "$2" -path '*/bin/holdfast')
      }
      # holdfast_install_deb FILE [SUDO] sets holdfast.
      holdfast_install_deb() {
        ${2:+"$2"} apt-get update -qq
        ${2:+"$2"} env DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes "$(realpath "$1")"
        holdfast=/usr/bin/holdfast
      }
      # holdfast_build SOURCE BUILD. The older kind of search path, unlike the newer, serves the libraries' own libraries too.
      holdfast_build() {
        "$1/scripts/build" "$2" -DCMAKE_BUILD_WITH_INSTALL_RPATH=ON "-DCMAKE_INSTALL_RPATH=\$ORIGIN/lib" \
          -DCMAKE_EXE_LINKER_FLAGS=-Wl,--disable-new-dtags
      }
      # holdfast_keep_build BUILD FOLDER. Its shared libraries, all but the C library's, go with it, so that a fresh runner
      # has nothing to install. The program comes last and whole, because it is the sign that the folder can be used.
      holdfast_keep_build() {
        mkdir -p "$2/lib"
        ldd "$1/holdfast" | awk '$3 ~ /^\// && $1 !~ /^lib(c|m|dl|pthread|resolv|rt)[.]so/ { print $3 }' |
          xargs -r cp -L -t "$2/lib"
        install "$1/holdfast" "$2/holdfast.part"
        mv "$2/holdfast.part" "$2/holdfast"
      }
    - |
      # Define where a release is sought and where a build is kept
      holdfast_download_failed() { echo "warning: the download of $1 got $2" >&2; }
      holdfast_fail() { echo "$1" >&2 && exit 2; }
      # Another ref than this version's tag asks for that ref's code. GitLab and GitHub each have their own addresses.
      holdfast_from_releases() {
        case ${HOLDFAST_RELEASE_URL:-}:${HOLDFAST_SOURCE_REF:-v$holdfast_version}:${HOLDFAST_SOURCE:-} in
          none:*) ;;
          http://* | https://*) holdfast_from_release "$HOLDFAST_RELEASE_URL" "$holdfast_dir" "$holdfast_version" ;;
          ":v$holdfast_version:http"*)
            set -- "$(echo "${HOLDFAST_SOURCE%/}" | sed 's|//[^/]*@|//|; s/[.]git$//')"
            holdfast_from_release "$1/-/releases/v{version}/downloads" "$holdfast_dir" "$holdfast_version"
            [ -n "$holdfast_package" ] || holdfast_from_release "$1/releases/download/v{version}" "$holdfast_dir" "$holdfast_version" ;;
          :*) ;;
          *) holdfast_fail "HOLDFAST_RELEASE_URL must be an http or https address, or none" ;;
        esac
      }
      # The build is kept under a digest of its source and system
      holdfast_from_source() {
        git clone --quiet --depth 1 ${HOLDFAST_SOURCE_REF:+--branch "$HOLDFAST_SOURCE_REF"} -- "$HOLDFAST_SOURCE" "$holdfast_dir/source"
        holdfast_digest=$({ git -C "$holdfast_dir/source" rev-parse HEAD; uname -m; cat /etc/os-release; } | sha256sum | cut -c 1-16)
        holdfast=$holdfast_kept/program/$holdfast_digest/holdfast
        if [ -x "$holdfast" ]; then echo "Using the holdfast from the cache." && return 0; fi
        holdfast_build "$holdfast_dir/source" "$holdfast_dir/build"
        rm -rf "$holdfast_kept/program"
        holdfast_keep_build "$holdfast_dir/build" "${holdfast%/*}"
      }
    - |
      # Find or install holdfast
      holdfast_package=${HOLDFAST_PACKAGE:-}
      case $holdfast_package in *://*)
        curl --fail --silent --show-error --location --output "$holdfast_dir/${holdfast_package##*/}" "$holdfast_package"
        holdfast_package=$holdfast_dir/${holdfast_package##*/}
      esac
      holdfast=$(command -v "${HOLDFAST_BINARY:-holdfast}") || holdfast=
      if [ -z "$holdfast$holdfast_package" ]; then holdfast_from_releases; fi
      case $holdfast_package in
        "") ;;
        *.deb) holdfast_install_deb "$holdfast_package" ;;
        *) holdfast_unpack "$holdfast_package" "$holdfast_dir" ;;
      esac
      if [ -z "$holdfast" ] && [ -n "${HOLDFAST_SOURCE:-}" ]; then holdfast_from_source; fi
      if [ ! -x "$holdfast" ]; then
        echo "holdfast was not found: use an image that has it, or name a binary, a package, a release or its source" >&2
        exit 2
      fi
      holdfast=$(realpath "$holdfast")
      holdfast_out=$CI_PROJECT_DIR/$HOLDFAST_OUT
      if [ -n "$holdfast_ccache" ]; then
        export CCACHE_DIR="$holdfast_ccache"
        ccache --evict-older-than 7d >/dev/null || true
      fi
    - |
      # Turn the variables into arguments
      # GitLab tells a job which of its variables are the matrix's only by listing their values after its name
      holdfast_label() {
        case $CI_JOB_NAME in *": ["*"]") ;; *) return 0 ;; esac
        printf '%s\n' "${CI_JOB_NAME#*: \[}" | sed 's/]$//' | tr , '\n' | sed 's/^ //' |
          awk -v shard="${HOLDFAST_SHARD:-}" '$0 != shard { printf "%s%s", comma, $0; comma = ", " }'
      }
      holdfast_check() (
        set -f
        if [ -n "${HOLDFAST_PROVE:-}" ]; then
          cd "${HOLDFAST_DIRECTORY:-.}" || exit 2
          if [ "$(printf '%s' "$HOLDFAST_PROVE" | wc -l)" -gt 0 ]; then IFS=$(printf '\n_') && IFS=${IFS%_}; fi
          # shellcheck disable=SC2086
          exec "$holdfast" prove "$@" --annotations gitlab ${HOLDFAST_LABEL:+"--label=$HOLDFAST_LABEL"} \
            ${HOLDFAST_CONFIG:+"--config=$HOLDFAST_CONFIG"} ${HOLDFAST_BASE:+"--base=$HOLDFAST_BASE"} $HOLDFAST_PROVE
        fi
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
        unset HOLDFAST_SHARD
        exec "$holdfast" check "$@" --annotations gitlab ${HOLDFAST_LABEL:+"--label=$HOLDFAST_LABEL"} ${HOLDFAST_CONFIG:+"--config=$HOLDFAST_CONFIG"} \
          ${HOLDFAST_BASE:+"--base=$HOLDFAST_BASE"} ${HOLDFAST_POLICY_FROM:+"--policy-from=$HOLDFAST_POLICY_FROM"}
      )
      # Runs a command, and then comments on a merge request and, on the default branch, adds to the history
      holdfast_and_keep() (
        case ${HOLDFAST_COMMENT:-false} in
          true | false) ;;
          *) echo "HOLDFAST_COMMENT must be true or false, not '$HOLDFAST_COMMENT'" >&2 && exit 2 ;;
        esac
        rm -f "$holdfast_out/report.json"
        "$@" && code=0 || code=$?
        if [ "${HOLDFAST_COMMENT:-false}" = true ]; then
          if [ -f "$holdfast_out/report.json" ]; then report=$holdfast_out/report.json; else report=--no-report; fi
          HOLDFAST_COMMENT_TOKEN=$holdfast_token "$holdfast" comment "$report" ${HOLDFAST_COMMENT_NAME:+"--name=$HOLDFAST_COMMENT_NAME"} ||
            echo "warning: the merge request got no comment" >&2
        fi
        if [ "${HOLDFAST_HISTORY:-false}" = true ] && [ -z "${HOLDFAST_PROVE:-}" ] && [ "$code" != 2 ] && cd "${HOLDFAST_DIRECTORY:-.}"; then
          "$holdfast" history add "$holdfast_out/report.json" --push ${HOLDFAST_CONFIG:+"--config=$HOLDFAST_CONFIG"} ||
            echo "warning: this run was not added to the history" >&2
        fi
        exit "$code"
      )
  variables:
    HOLDFAST_OUT: holdfast-reports

# Apart from the others, because a job's own cache replaces the one under `default`. GitLab caches only what is
# inside the project's folder, and holdfast never counts .holdfast as a change.
.holdfast-cache:
  variables:
    HOLDFAST_KEPT: .holdfast/kept
  cache:
    key: holdfast-$CI_JOB_NAME_SLUG
    paths: [.holdfast/kept/]
    when: always

.holdfast:
  extends: .holdfast-base
  script:
    - !reference [.holdfast-base, script]
    - HOLDFAST_LABEL=${HOLDFAST_LABEL:-$(holdfast_label)}
    - holdfast_and_keep holdfast_check --out "$holdfast_out"
  artifacts:
    when: always
    paths: [$HOLDFAST_OUT/]
    reports:
      junit: $HOLDFAST_OUT/junit.xml
      codequality: $HOLDFAST_OUT/codequality.json
      metrics: $HOLDFAST_OUT/metrics.txt

# Sharding is never inferred from CI_NODE_TOTAL: `parallel: matrix` sets that too, and each of its jobs must
# run every check. A matrix of legs and shards gives each job its part in HOLDFAST_SHARD.
.holdfast-shard:
  extends: .holdfast-base
  script:
    - !reference [.holdfast-base, script]
    - if [ -n "${HOLDFAST_SHARD:-}" ]; then HOLDFAST_LABEL=${HOLDFAST_LABEL:-$(holdfast_label)}; fi
    - holdfast_check --shard "${HOLDFAST_SHARD:-${CI_NODE_INDEX:-1}/$CI_NODE_TOTAL}" --out "$holdfast_out/shard-${CI_NODE_INDEX:-1}"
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
