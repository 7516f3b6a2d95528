# The GitLab CI/CD component. GitLab looks for components only in this folder.
spec:
  inputs:
    job-name:
      description: The name of the job. With shards, the jobs are NAME-shard and NAME-merge.
      default: holdfast
      regex: ^[A-Za-z0-9_-]+$
    stage:
      description: The stage of the jobs.
      default: test
    rules:
      description: When the jobs run.
      type: array
      default:
        - if: $CI_PIPELINE_SOURCE == "merge_request_event"
        - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
    config:
      description: The configuration file. By default, the nearest holdfast.yml from the working directory upward.
      default: ""
    checks:
      description: The checks to run, separated by spaces or commas. By default, all of them.
      default: ""
    tags:
      description: Run the checks that have these tags, separated likewise.
      default: ""
    prove:
      description: A claim to prove in place of the checks, as the words after `holdfast prove`, separated by spaces or else one on each line.
      default: ""
    base:
      description: The revision to compare with. By default, the one that the pipeline implies.
      default: ""
    policy-from:
      description: Judge by this revision's configuration and records.
      default: ""
    strict:
      description: Whether an inconclusive check fails.
      type: boolean
      default: false
    history:
      description: Whether to read the history in every pipeline, and add the run to it on the default branch.
      type: boolean
      default: false
    comment:
      description: Whether to keep the summary as one comment on the merge request. It needs the variable HOLDFAST_COMMENT_TOKEN.
      type: boolean
      default: false
    comment-name:
      description: Each name has a comment of its own. By default, the job's name.
      default: ""
    cache:
      description: Whether to cache a holdfast built from source, and ccache's folder. It replaces the cache under `default`.
      type: boolean
      default: true
    shards:
      description: How many parallel jobs share the work.
      type: number
      default: 1
    label:
      description: The name of this leg of a matrix, whose results are kept apart. By default, the matrix's values but for the shard.
      default: ""
    working-directory:
      description: Where to run.
      default: .
    binary:
      description: The holdfast executable to use. By default, the one on PATH.
      default: ""
    package:
      description: The path or URL of a holdfast .deb or .tar.gz to install and use.
      default: ""
    release-url:
      description: The address of the folder that has the release's files, with {version} for its version; or none. By default, the releases of `source`.
      default: ""
    source:
      description: The git URL of holdfast, whose release is used or else whose source is built, if it is not found otherwise.
      default: ""
    source-ref:
      description: The branch or tag of `source`.
      default: ""
---
include:
  - local: /integrations/gitlab/holdfast.gitlab-ci.yml

# The input `cache` picks one of these two.
.holdfast-cache-true:
  extends: .holdfast-cache
.holdfast-cache-false:
  variables:
    HOLDFAST_KEPT: ""

.$[[ inputs.job-name ]]-inputs:
  stage: $[[ inputs.stage ]]
  variables:
    HOLDFAST_OUT: holdfast-reports/$[[ inputs.job-name ]]
    HOLDFAST_CONFIG: $[[ inputs.config ]]
    HOLDFAST_CHECKS: $[[ inputs.checks ]]
    HOLDFAST_TAGS: $[[ inputs.tags ]]
    HOLDFAST_PROVE: $[[ inputs.prove ]]
    HOLDFAST_BASE: $[[ inputs.base ]]
    HOLDFAST_POLICY_FROM: $[[ inputs.policy-from ]]
    HOLDFAST_LABEL: $[[ inputs.label ]]
    HOLDFAST_DIRECTORY: $[[ inputs.working-directory ]]
    HOLDFAST_BINARY: $[[ inputs.binary ]]
    HOLDFAST_PACKAGE: $[[ inputs.package ]]
    HOLDFAST_COMMENT_NAME: $[[ inputs.comment-name ]]
    HOLDFAST_RELEASE_URL: $[[ inputs.release-url ]]
    HOLDFAST_SOURCE: $[[ inputs.source ]]
    HOLDFAST_SOURCE_REF: $[[ inputs.source-ref ]]

# A boolean input keeps its type as a variable's whole value, so those are set in the script.
$[[ inputs.job-name ]]:
  extends: [".holdfast-cache-$[[ inputs.cache ]]", .holdfast, ".$[[ inputs.job-name ]]-inputs"]
  rules:
    - { if: '"$[[ inputs.shards ]]" != "1"', when: never }
    - $[[ inputs.rules ]]
  script:
    - HOLDFAST_STRICT=$[[ inputs.strict ]] HOLDFAST_HISTORY=$[[ inputs.history ]] HOLDFAST_COMMENT=$[[ inputs.comment ]]
    - !reference [.holdfast, script]

$[[ inputs.job-name ]]-shard:
  extends: [".holdfast-cache-$[[ inputs.cache ]]", .holdfast-shard, ".$[[ inputs.job-name ]]-inputs"]
  parallel: $[[ inputs.shards ]]
  rules: &when-sharded
    - { if: '"$[[ inputs.shards ]]" == "1"', when: never }
    - $[[ inputs.rules ]]
  script:
    - HOLDFAST_STRICT=$[[ inputs.strict ]] HOLDFAST_HISTORY=$[[ inputs.history ]]
    - !reference [.holdfast-shard, script]

$[[ inputs.job-name ]]-merge:
  extends: [".holdfast-cache-$[[ inputs.cache ]]", .holdfast-merge, ".$[[ inputs.job-name ]]-inputs"]
  needs: ["$[[ inputs.job-name ]]-shard"]
  rules: *when-sharded
  script:
    - HOLDFAST_HISTORY=$[[ inputs.history ]] HOLDFAST_COMMENT=$[[ inputs.comment ]]
    - !reference [.holdfast-merge, script]
