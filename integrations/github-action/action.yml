name: holdfast
description: Check that benchmark numbers hold, tests do not flake and recorded results reproduce.
branding: { icon: anchor, color: blue }

inputs:
  config:
    description: The configuration file. By default, the nearest holdfast.yml from the working directory upward.
  checks:
    description: The checks to run, separated by spaces, commas or lines. By default, all of them.
  tags:
    description: Run the checks that have these tags, separated likewise.
  prove:
    description: A claim to prove in place of the checks, as the words after `holdfast prove`, separated by spaces or else one on each line.
  base:
    description: The revision to compare with. By default, the one that the event implies.
  policy-from:
    description: Judge by this revision's configuration and records.
  shard:
    description: This job's part of the work, as I/N. A later job joins the parts with `merge`.
  label:
    description: The name of this leg of a matrix, whose results are kept apart. By default, the matrix's values but for the shard.
  # Runners that derive from act show the matrix to an input's default, but not to the action's steps.
  matrix:
    description: The job's matrix as JSON. Leave it as it is.
    default: ${{ toJSON(matrix) }}
  merge:
    description: A folder of the reports of shards or legs. Every report.json below it is merged, and no check is run.
  strict:
    description: true makes an inconclusive check fail.
    default: "false"
  history:
    description: true reads the history in every job, and adds the run to it on the default branch.
    default: "false"
  comment:
    description: true keeps the summary as one comment on the pull request. The job needs `pull-requests` write permission.
    default: "false"
  comment-name:
    description: Each name has a comment of its own. By default, it is made of the workflow, the job, its matrix and these inputs.
  token:
    description: The token that writes the comment. Only that step gets it.
    default: ${{ github.token }}
  working-directory:
    description: Where to run. The paths in other inputs are relative to it.
    default: .
  out:
    description: The folder for the reports. By default, a new one outside the work tree.
  binary:
    description: The holdfast executable to use. By default, the one on PATH, the action's release, or a build of its source.
  package:
    description: A holdfast .deb or .tar.gz file to install and use.
  release-url:
    description: The address of the folder that has the release's files, with {version} for its version; or none. By default, the releases of the action's repository.
  cache:
    description: true keeps a holdfast built from source, and the compiler's cache, in GitHub's cache.
    default: "true"
  cache-paths:
    description: More compilers' caches to keep beside ccache's, one folder on each line.
  cache-dir:
    description: Where a holdfast built from source is kept.
    default: ~/.cache/holdfast-action

outputs:
  verdict:
    description: held, skipped, inconclusive, broken or untrusted; error if no report was written.
    value: ${{ steps.gate.outputs.verdict }}
  exit-code:
    description: holdfast's exit code.
    value: ${{ steps.gate.outputs.exit-code }}
  out:
    description: The folder that holds every report. This path and the others are empty if none was written.
    value: ${{ steps.gate.outputs.out }}
  json:
    description: The path of the JSON report.
    value: ${{ steps.gate.outputs.json }}
  junit:
    description: The path of the JUnit report.
    value: ${{ steps.gate.outputs.junit }}
  sarif:
    description: The path of the SARIF report, ready for upload.
    value: ${{ steps.gate.outputs.sarif }}
  markdown:
    description: The path of the Markdown summary.
    value: ${{ steps.gate.outputs.markdown }}
  html:
    description: The path of the HTML report.
    value: ${{ steps.gate.outputs.html }}

# An expression inside `run` would be pasted into the script, so every input goes through the environment.
runs:
  using: composite
  steps:
    - id: find
      name: Find holdfast
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        GATE_BINARY: ${{ inputs.binary }}
        GATE_PACKAGE: ${{ inputs.package }}
        GATE_RELEASE_URL: ${{ inputs.release-url }}
        GATE_REPOSITORY: ${{ github.action_repository }}
        GATE_CACHE_DIR: ${{ inputs.cache-dir }}
      run: exec bash "$GITHUB_ACTION_PATH/find.sh"

    - id: plan
      name: Plan the caches and the comment
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        GATE_CACHE: ${{ inputs.cache }}
        GATE_CACHE_PATHS: ${{ inputs.cache-paths }}
        GATE_COMMENT: ${{ inputs.comment }}
        GATE_CONFIG: ${{ inputs.config }}
        GATE_CHECKS: ${{ inputs.checks }}
        GATE_TAGS: ${{ inputs.tags }}
        GATE_PROVE: ${{ inputs.prove }}
        GATE_DIRECTORY: ${{ inputs.working-directory }}
        GATE_MATRIX: ${{ inputs.matrix }}
        GATE_JOBS: ${{ strategy.job-total }}
        GATE_SHARD: ${{ inputs.shard }}
        GATE_MERGE: ${{ inputs.merge }}
      run: exec bash "$GITHUB_ACTION_PATH/plan.sh"

    - id: compiled
      name: Restore the compiler's cache
      if: steps.plan.outputs.compiled-key
      uses: ./.holdfast/action-cache
      continue-on-error: true
      with:
        job: restore
        path: ${{ steps.plan.outputs.compiled-paths }}
        key: ${{ steps.plan.outputs.compiled-key }}
        restore-keys: ${{ steps.plan.outputs.compiled-prefix }}

    - id: built
      name: Restore holdfast
      if: steps.find.outputs.build-key && steps.plan.outputs.cache
      uses: ./.holdfast/action-cache
      continue-on-error: true
      with:
        job: restore
        path: ${{ steps.find.outputs.build-folder }}
        key: ${{ steps.find.outputs.build-key }}

    - name: Build holdfast
      if: steps.find.outputs.build-key
      shell: bash
      env:
        GATE_BUILD_FOLDER: ${{ steps.find.outputs.build-folder }}
      run: exec bash "$GITHUB_ACTION_PATH/build.sh"

    # actions/cache itself saves only at the end of a green job.
    - name: Save holdfast
      if: steps.find.outputs.build-key && steps.plan.outputs.cache && !steps.built.outputs.cache-matched-key
      uses: ./.holdfast/action-cache
      continue-on-error: true
      with:
        job: save
        path: ${{ steps.find.outputs.build-folder }}
        key: ${{ steps.find.outputs.build-key }}

    # It runs after a failure above too, to set the outputs and write the summary.
    - id: gate
      name: holdfast
      if: ${{ !cancelled() }}
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        GATE_HOLDFAST: ${{ steps.plan.outputs.ready && steps.find.outputs.holdfast }}
        GATE_CONFIG: ${{ inputs.config }}
        GATE_CHECKS: ${{ inputs.checks }}
        GATE_TAGS: ${{ inputs.tags }}
        GATE_PROVE: ${{ inputs.prove }}
        GATE_BASE: ${{ inputs.base }}
        GATE_POLICY_FROM: ${{ inputs.policy-from }}
        GATE_SHARD: ${{ inputs.shard }}
        GATE_LABEL: ${{ inputs.label || steps.plan.outputs.label }}
        GATE_MERGE: ${{ inputs.merge }}
        GATE_STRICT: ${{ inputs.strict }}
        GATE_HISTORY: ${{ inputs.history }}
        GATE_OUT: ${{ inputs.out }}
        GATE_TRIM_CCACHE: ${{ steps.plan.outputs.ccache }}
      # Runners that derive from act give every input to every step.
      run: exec env -u INPUT_TOKEN bash "$GITHUB_ACTION_PATH/gate.sh"

    - name: Comment on the pull request
      if: ${{ !cancelled() && steps.plan.outputs.comment-name }}
      shell: bash
      env:
        GATE_HOLDFAST: ${{ steps.find.outputs.holdfast }}
        GATE_REPORT: ${{ steps.gate.outputs.json }}
        GATE_COMMENT_NAME: ${{ inputs.comment-name || steps.plan.outputs.comment-name }}
        HOLDFAST_COMMENT_TOKEN: ${{ inputs.token }}
      run: exec bash "$GITHUB_ACTION_PATH/comment.sh"

    # What a pull request saves serves no other, so it saves only if it found nothing.
    - name: Save the compiler's cache
      if: >-
        !cancelled() && steps.plan.outputs.compiled-key && github.event_name != 'merge_group' &&
        !(github.event_name == 'pull_request' && steps.compiled.outputs.cache-matched-key)
      uses: ./.holdfast/action-cache
      continue-on-error: true
      with:
        job: save
        path: ${{ steps.plan.outputs.compiled-paths }}
        key: ${{ steps.plan.outputs.compiled-key }}
