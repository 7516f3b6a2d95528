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
  base:
    description: The revision to compare with. By default, the one that the event implies.
  policy-from:
    description: Judge by this revision's configuration and records.
  shard:
    description: This job's part of the work, as I/N. A later job joins the parts with `merge`.
  merge:
    description: A folder of shards' reports. Every report.json below it is merged, and no check is run.
  strict:
    description: true makes an inconclusive check fail.
    default: "false"
  history:
    description: true reads the history in every job, and adds the run to it on the default branch.
    default: "false"
  working-directory:
    description: Where to run. The paths in other inputs are relative to it.
    default: .
  out:
    description: The folder for the reports. By default, a new one outside the work tree.
  binary:
    description: The holdfast executable to use. By default, the one on PATH, or else one built from the action's source.
  package:
    description: A holdfast .deb or .tar.gz file to install and use.
  cache-dir:
    description: Where a holdfast built from source is kept. Cache this folder to build only once.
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

runs:
  using: composite
  steps:
    - id: gate
      name: holdfast
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      # An expression inside `run` would be pasted into the script, so every input goes through the environment.
      env:
        GATE_CONFIG: ${{ inputs.config }}
        GATE_CHECKS: ${{ inputs.checks }}
        GATE_TAGS: ${{ inputs.tags }}
        GATE_BASE: ${{ inputs.base }}
        GATE_POLICY_FROM: ${{ inputs.policy-from }}
        GATE_SHARD: ${{ inputs.shard }}
        GATE_MERGE: ${{ inputs.merge }}
        GATE_STRICT: ${{ inputs.strict }}
        GATE_HISTORY: ${{ inputs.history }}
        GATE_OUT: ${{ inputs.out }}
        GATE_BINARY: ${{ inputs.binary }}
        GATE_PACKAGE: ${{ inputs.package }}
        GATE_CACHE_DIR: ${{ inputs.cache-dir }}
      run: exec bash "$GITHUB_ACTION_PATH/gate.sh"
