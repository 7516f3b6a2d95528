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
    shards:
      description: How many parallel jobs share the work.
      type: number
      default: 1
    working-directory:
      description: Where to run.
      default: .
    binary:
      description: The holdfast executable to use. By default, the one on PATH.
      default: ""
    package:
      description: The path or URL of a holdfast .deb or .tar.gz to install and use.
      default: ""
    source:
      description: The git URL to build holdfast from, if it is not found otherwise.
      default: ""
    source-ref:
      description: The branch or tag of `source`.
      default: ""
---
include:
  - local: /integrations/gitlab/holdfast.gitlab-ci.yml

.$[[ inputs.job-name ]]-inputs:
  stage: $[[ inputs.stage ]]
  variables:
    HOLDFAST_OUT: holdfast-reports/$[[ inputs.job-name ]]
    HOLDFAST_CONFIG: $[[ inputs.config ]]
    HOLDFAST_CHECKS: $[[ inputs.checks ]]
    HOLDFAST_TAGS: $[[ inputs.tags ]]
    HOLDFAST_BASE: $[[ inputs.base ]]
    HOLDFAST_POLICY_FROM: $[[ inputs.policy-from ]]
    HOLDFAST_DIRECTORY: $[[ inputs.working-directory ]]
    HOLDFAST_BINARY: $[[ inputs.binary ]]
    HOLDFAST_PACKAGE: $[[ inputs.package ]]
    HOLDFAST_SOURCE: $[[ inputs.source ]]
    HOLDFAST_SOURCE_REF: $[[ inputs.source-ref ]]

# A boolean input keeps its type as a variable's whole value, so those are set in the script.
$[[ inputs.job-name ]]:
  extends: [.holdfast, ".$[[ inputs.job-name ]]-inputs"]
  rules:
    - { if: '"$[[ inputs.shards ]]" != "1"', when: never }
    - $[[ inputs.rules ]]
  script:
    - HOLDFAST_STRICT=$[[ inputs.strict ]] HOLDFAST_HISTORY=$[[ inputs.history ]]
    - !reference [.holdfast, script]

$[[ inputs.job-name ]]-shard:
  extends: [.holdfast-shard, ".$[[ inputs.job-name ]]-inputs"]
  parallel: $[[ inputs.shards ]]
  rules: &when-sharded
    - { if: '"$[[ inputs.shards ]]" == "1"', when: never }
    - $[[ inputs.rules ]]
  script:
    - HOLDFAST_STRICT=$[[ inputs.strict ]] HOLDFAST_HISTORY=$[[ inputs.history ]]
    - !reference [.holdfast-shard, script]

$[[ inputs.job-name ]]-merge:
  extends: [.holdfast-merge, ".$[[ inputs.job-name ]]-inputs"]
  needs: ["$[[ inputs.job-name ]]-shard"]
  rules: *when-sharded
  script:
    - HOLDFAST_HISTORY=$[[ inputs.history ]]
    - !reference [.holdfast-merge, script]
