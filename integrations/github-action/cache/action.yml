# A runner fetches every action that a composite one names before it starts, and fails the job if it cannot. An action
# in the workspace is read only when its step runs, so plan.sh copies this one there: the gate then works without it.
name: holdfast's cache
description: Restores or saves one entry of GitHub's cache.

inputs:
  job:
    description: restore or save.
  path:
    description: The folders, one on each line.
  key:
    description: The entry's key.
  restore-keys:
    description: A prefix to restore if no entry has the key.

outputs:
  cache-matched-key:
    description: The key of the entry that was restored; empty if none was.
    value: ${{ steps.restore.outputs.cache-matched-key }}

runs:
  using: composite
  steps:
    - id: restore
      if: inputs.job == 'restore'
      uses: actions/cache/restore@v5
      with:
        path: ${{ inputs.path }}
        key: ${{ inputs.key }}
        restore-keys: ${{ inputs.restore-keys }}

    # It must run after a red gate too.
    - if: ${{ !cancelled() && inputs.job == 'save' }}
      uses: actions/cache/save@v5
      with:
        path: ${{ inputs.path }}
        key: ${{ inputs.key }}
